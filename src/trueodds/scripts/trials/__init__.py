"""The ways to take one trial from a script: a function, a pass of a loop, or the whole file."""
