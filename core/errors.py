"""Mistakes that the user can mend, as opposed to faults in whyso."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches


class UserError(ValueError):
    """Its message names the file, the cause and the way out.

    Errors and notes name a parameter in backticks, as `sample` or `sample=1000`. The app and the commands
    show that as a flag.

    `suggested_options` are changes to `Options` that would get past it, which the app offers on a key.
    """

    def __init__(self, message: str, suggested_options: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.suggested_options = dict(suggested_options or {})


def listing(names: Sequence[object], most: int = 6) -> str:
    """The first few names, quoted, and how many more there are."""
    shown = ", ".join(f"'{name[:60]}'" if isinstance(name, str) else str(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def not_found(what: str, name: str, known: Iterable[str], where: str = "") -> UserError:
    """`no column 'outlok'; did you mean 'outlook'?`"""
    folded = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold(), folded, n=1)
    hint = f"did you mean '{folded[close[0]]}'?" if close else f"there are {listing([*folded.values()])}"
    return UserError(f"{where + ': ' if where else ''}no {what} '{name}'{'; ' + hint if folded else ''}")


def find_name(what: str, name: str, known: Sequence[str], where: str = "") -> int:
    """The position of `name`, in any letter case; the exact spelling wins."""
    name = name.strip()
    if name in known:
        return known.index(name)
    folded = name.casefold()
    matches = [i for i, candidate in enumerate(known) if candidate.casefold() == folded]
    if len(matches) != 1:
        raise not_found(what, name, known, where)
    return matches[0]
