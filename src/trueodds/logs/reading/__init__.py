"""From a log as its owner keeps it to observations. Whatever is ambiguous is asked about, never guessed."""
