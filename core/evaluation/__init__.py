"""How rows are split for scoring, and the measures, for trees, text and ratings alike."""
