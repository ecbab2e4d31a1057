"""The Tree lab."""
