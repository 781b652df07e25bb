"""Lists, tuples, dicts, sets and instances in machine code's own memory, for simulating.

They are shared and changed in place, as in Python. Here the tag OWNED means that a word's bits are an object's address.
"""
