"""The functions that users call. `trueodds` exports them."""
