"""Words, n-grams, completion, phrase search and sentiment, over one encoded corpus."""

LONGEST = 10  # words in an n-gram
