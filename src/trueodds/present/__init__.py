"""Answers as people read them: one description of each, and the formats that write it."""
