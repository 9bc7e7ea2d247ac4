"""Tests that compile IR, and run the result on the simulator or inspect the generated code."""
