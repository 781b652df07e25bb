"""Dian Shi Ma Li, the NES fruit machine. One set of rules serves the face-value, the rigged and the playable game."""
