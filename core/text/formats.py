"""Telling a text model from a tree's, without importing what either needs."""

import re

from whyso.reading.sources import Source

FORMAT, VERSION = "whyso text", 1


def is_text_model(source: Source) -> bool:
    """A damaged one is too, so that it is refused as what it is."""
    return re.search(rf'"format"\s*:\s*"{FORMAT}"'.encode(), source.read()) is not None
