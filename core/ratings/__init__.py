"""Ratings and recommendations."""
