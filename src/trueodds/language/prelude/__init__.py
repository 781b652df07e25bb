"""Library functions that draw, call back or iterate lazily, written in the model language."""
