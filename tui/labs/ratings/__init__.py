"""The Ratings lab."""
