"""Tests of the command lines, the APIs, the packages, the plugin, the reports and the scripts."""
