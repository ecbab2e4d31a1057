"""The working behind an answer, and the command that gives the same answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyso.progress import Progress
from whyso.ratings.ratings import Ratings
from whyso.ratings.recommendations import Neighbours, Recommendations, agreement
from whyso.reading.request import Request
from whyso.tables.numbers import show_number
from whyso.tui.views.flags import command_line
from whyso.tui.views.ratings_working import agreement_lines, reason_lines
from whyso.tui.widgets.pane import Lines


@dataclass(frozen=True)
class Working:
    title: str
    lines: Lines
    command: str


Explainer = Callable[[Progress], Working]


def of_neighbour(near: Neighbours, other: int, command: str) -> Explainer:
    def work(_: Progress) -> Working:
        terms, names = agreement(near.ratings, near.user, other), near.ratings.users.labels
        return Working(
            f"{names[near.user]} and {names[other]}", lambda width: agreement_lines(terms, width), command
        )

    return work


def of_item(recommended: Recommendations, item: int, most: int, command: str) -> Explainer:
    def work(_: Progress) -> Working:
        (reasons,), ratings = recommended.reasons(np.array([item]), most), recommended.ratings
        user = ratings.users.labels[recommended.user]
        title = f"{ratings.items.labels[item]} for {user} · {recommended.method}"
        return Working(title, lambda width: reason_lines(recommended, item, reasons, width), command)

    return work


def command_for(request: Request, ratings: Ratings, user: int, **more: Any) -> str:
    """It carries this user's unsaved ratings; other users' count only once they are saved."""
    rate = [
        f"{ratings.items.names[item]}={'' if new is None else show_number(new)}"
        for (whose, item), (_, new) in ratings.changes.items()
        if whose == user and item < len(ratings.matrix.items)
    ]
    whom = ratings.users.names[user] if rate or user < len(ratings.matrix.users) else None
    settings: dict[str, Any] = {
        name: request.settings.get(name) for name in ("items", "method", "compare", "include_rated")
    }
    command, count = (
        command_line(request, "recommend", user=whom, rate=rate, **settings | more),
        request.settings.get("k", 5),
    )
    return command if count == 5 else f"{command} -k {count}"
