"""The generators of real games, and sweeps over their seeds."""
