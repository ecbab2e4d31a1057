"""The Textual app and the headless commands."""
