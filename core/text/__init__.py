"""Words, n-grams and sentiment."""
