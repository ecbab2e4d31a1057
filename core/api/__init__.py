"""What `import whyso` offers: thin wrappers over the functions that the app and the commands call."""
