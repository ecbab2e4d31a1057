"""Parameters as the command line spells them: in messages from `core`, and in commands to copy."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any

from whyso.evaluation import SPLIT_BY
from whyso.options import DECLARATIONS
from whyso.reading.request import Request
from whyso.trees.params import TreeParams

# Only these are respelled, so that backticks in users' text stay as they are.
PARAMETERS = frozenset(DECLARATIONS) | {
    *("test", "holdout", "cv", "repeats", "time_column", "keep_together", "seed"),
    *("save", "model", "format", "why", "returns", "dialect", "strict", "top"),
    *("preset", "criterion", "max_depth", "min_leaf", "max_leaves", "confidence", "unpruned", "balance"),
    *("positive", "threshold", "cost", "learner", "curve"),
    *("protected", "favourable", "compare", "decision", "outcome", "adverse"),
    *("smoothing", "method", "user", "neighbour", "raters", "items", "rate", "edit"),
    *("all", "most_rated", "scored_users"),
}
MENTION = re.compile(r"`([a-z_]+)(?:=([^`]+))?`")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_flags(message: object) -> str:
    """An error or a note, with `min_leaf=5` spelled --min-leaf 5."""

    def respelled(mention: re.Match[str]) -> str:
        name, value = mention.groups()
        if name not in PARAMETERS:
            return mention[0]
        if value == "False":
            return flag(f"no_{name}")
        return flag(name) if value in (None, "True") else f"{flag(name)} {value}"

    return MENTION.sub(respelled, str(message))


def as_arguments(values: Mapping[str, Any]) -> list[str]:
    """Options or settings as the words of a command line. In a list, a tuple is one option's values."""
    words: list[str] = []
    for name, value in values.items():
        if value is True:
            words.append(flag(name))
        elif value is False:
            words += [flag(f"no_{name}")] if name in DECLARATIONS else []
        elif value is not None:
            for each in value if isinstance(value, tuple | list) else [value]:
                words += [flag(name), *map(str, each if isinstance(each, tuple) else [each])]
    return words


def quoted(word: str) -> str:
    """For the shell. Control characters are spelled out, so that pasting a command sends none."""
    if word.isprintable():
        return shlex.quote(word)

    def spelled(char: str) -> str:
        if char.isprintable():
            return "\\" * (char in "\\'") + char
        return "".join(f"\\{byte:03o}" for byte in os.fsencode(char))

    return f"$'{''.join(map(spelled, word))}'"


def command_line(request: Request, *words: str, tests: bool = False, **settings: Any) -> str:
    """The command that reads the request's files: `words` go before them, and `settings` after."""
    given = {**request.options.given(), "test": request.tests if tests else (), **settings}
    if given.get("sample") and given.get("seed"):  # in the app, a tree's seed does not draw the rows again
        given.setdefault("sample_seed", 0)
    return " ".join(map(quoted, ["whyso", *words, *request.files, *as_arguments(given)]))


def plan_settings(request: Request) -> dict[str, Any]:
    """Those that say how the rows are split, under the names of `SplitPlan`."""
    names = ("holdout", "cv", "seed", *SPLIT_BY)
    return {name: value for name, value in request.settings.items() if name in names}


def tree_command(request: Request, name: str = "tree", **settings: Any) -> str:
    """The command that grows the request's tree on the same rows."""
    given = {**TreeParams.of(request.settings).given(), "holdout": request.settings.get("holdout")}
    if given["holdout"] or settings.get("cv"):
        given |= {name: request.settings.get(name) for name in SPLIT_BY}
    return command_line(request, name, tests=True, **given | settings)
