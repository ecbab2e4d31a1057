"""The Scores lab."""
