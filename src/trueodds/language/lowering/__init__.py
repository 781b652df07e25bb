"""Lowers a function's syntax tree to a program. Each module adds one part of Python to the class before it:

builder > names > generators > functions > classes > dispatch > expressions > patterns > statements > root
"""
