"""The program that a model is lowered to, and the meaning of its operations. Both engines read it."""
