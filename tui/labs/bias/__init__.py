"""The Bias lab."""
