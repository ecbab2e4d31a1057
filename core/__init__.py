"""Everything whyso computes. Nothing here draws or prints."""

__version__ = "0.1.0"
