"""Real logs judged against a model: `reading` turns a file into observations, and `stats` weighs them."""
