"""Finds the trial in a run of a script, and writes it as a function."""
