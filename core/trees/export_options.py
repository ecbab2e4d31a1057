"""What an export can be asked for. The command line reads these without importing NumPy."""

CODE_FORMATS = ("python", "sql")
RETURNS = ("label", "probability", "segment")
DIALECTS = ("sqlite", "duckdb", "postgres", "mysql")
