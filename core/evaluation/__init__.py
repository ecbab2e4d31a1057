"""How rows are split for scoring, and the measures, for trees, text and ratings alike."""

SPLIT_BY = ("time_column", "keep_together")  # the settings that name a column for splits to go by
