"""Tests of the source tree itself. They need no build."""
