"""Runs fixed functions, written in a subset of Python, as machine code. Each compiles on first use, in milliseconds.

A kernel takes numbers, NumPy arrays of one or two dimensions, and tuples of those. It returns nothing, a number, or a
tuple of numbers. It may use:

- assignment, `if`, `while`, `break`, `continue`, `return`, and `for` over an array, a `range`, or either `reversed`;
- `+ - * / & | ^ ~ << >>`, `//` by a power of two, comparisons, `not`, `x if test else y`, and in tests `and` and `or`;
- `len`, `min`, `max`, `abs`, `int` and `float`;
- items, rows and slices of arrays, the fields of named tuples, and its module's constants;
- other functions in this subset, which are inlined.

Anything else is refused, and so is a variable that changes its type. What is accepted means what it does in Python with
NumPy's 64-bit numbers, if the kernel keeps two rules that nothing checks. An integer fits where it goes. An index, or a
slice's bound, is within its array and not negative. A kernel allocates nothing: its caller gives it room.
"""

from trueodds.solve.kernels.calling import Array, kernel, vectorised_kernel

__all__ = ["Array", "kernel", "vectorised_kernel"]
