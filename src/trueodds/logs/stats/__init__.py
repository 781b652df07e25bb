"""The statistics. They see chances and counts, and neither files nor models."""
