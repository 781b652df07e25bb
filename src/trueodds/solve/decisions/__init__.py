"""Best play in a chain with decisions."""
