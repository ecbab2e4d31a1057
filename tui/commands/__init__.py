"""The headless commands. Each imports its share of `core` only when it runs."""
