"""From a chain to numbers. Nothing here sees a model's syntax."""
