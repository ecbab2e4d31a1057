"""Messages for the estimators, which lack the options for reading a file that those advise."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields

from whyso.errors import UserError
from whyso.options import Options

FILE_OPTIONS = "|".join(each.name for each in fields(Options) if each.name != "seed")
NAMES_AN_OPTION = re.compile(f"`(?:{FILE_OPTIONS})[`=]|^name another column")


def without_options(message: str) -> str:
    """What is wrong, and only the advice that an estimator's user can follow."""
    fault, *advice = re.split(r"; |, or | \((?=see )", message)
    kept = [each for each in advice if not NAMES_AN_OPTION.search(each)]
    if kept == advice:
        return message
    return f"{fault}; {', or '.join(kept)}" if kept else fault


@contextmanager
def advising_no_options() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(without_options(str(error))) from None
