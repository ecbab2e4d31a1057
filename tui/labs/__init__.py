"""One folder for each lab."""
