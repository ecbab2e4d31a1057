"""What the labs share on screen."""
