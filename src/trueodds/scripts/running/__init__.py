"""Runs a script as Python would, and steps over whatever cannot or must not be done."""
