"""`whyso.load`."""

import os
from typing import Any

from whyso.api import trees
from whyso.api.text import classifier_of
from whyso.reading.sources import find_sources
from whyso.text.formats import is_text_model
from whyso.text.model_file import load_text_model


def load(path: str | os.PathLike[str]) -> Any:
    """A fitted tree or text classifier, from a model file that the app, a command or `save` wrote."""
    source = find_sources([os.fspath(path)])[0]
    return classifier_of(load_text_model(source)) if is_text_model(source) else trees.load(path)
