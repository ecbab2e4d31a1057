"""Learners compared on the same splits: their scores, their curves, and what would flatter them."""
