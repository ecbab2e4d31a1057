"""Results as lines of Rich text, which both a pane and a command can show."""
