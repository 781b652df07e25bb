"""Rewrites that make a program, and so its states, smaller."""
