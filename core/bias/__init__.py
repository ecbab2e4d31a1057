"""Whom a decision or a tree favours, and why."""
