"""The engine that prints a program as Python. It takes every model, and starts at once."""
