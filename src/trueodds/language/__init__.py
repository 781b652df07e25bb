"""The model language: from a Python function to a program."""
