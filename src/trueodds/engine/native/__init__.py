"""Compiles a program to machine code. Only the modules below this one import llvmlite and NumPy."""
