"""Reads what a script's statements may do, without running them."""
