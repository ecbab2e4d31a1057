"""The Text lab."""
