"""What is open, the edits made to it, and what is kept between runs: all that the labs share."""
