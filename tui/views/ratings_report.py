"""What `whyso recommend` prints, for people and as JSON."""

from collections.abc import Iterator
from typing import Any

from rich.text import Text

from whyso.ratings.advice import Advice, Reason
from whyso.ratings.enquiry import Answer
from whyso.ratings.evaluation import BASELINE
from whyso.ratings.ratings import Ratings
from whyso.tui.views import style
from whyso.tui.views.ratings import (
    advice_row,
    comparison_lines,
    evaluation_lines,
    longest_title,
    message_lines,
    neighbour_row,
    no_neighbours,
    remark,
    size,
    sparsity,
)
from whyso.tui.views.ratings_working import agreement_lines, reason_lines
from whyso.tui.views.safe import line

REASONS = 8


def report_lines(found: Answer, why: bool, width: int) -> Iterator[Text]:
    ratings = Ratings.of(found.file.matrix)
    about = f" · {size(ratings)} · {sparsity(ratings)} · scale {ratings.scale}"
    yield line((found.file.name, style.STRONG), (about, style.MUTED))
    if found.wanted:
        yield from _advice_lines(found, why, width)
        yield from _neighbour_lines(found, width)
    if found.evaluation:
        yield line()
        yield from evaluation_lines(
            found.evaluation, "held out" if found.enquiry.holdout else "to test", width
        )


def _heading(title: str, detail: str = "") -> tuple[Text, Text]:
    return line(), line((title, style.STRONG), (detail and f" · {detail}", style.MUTED))


def _advice_lines(found: Answer, why: bool, width: int) -> Iterator[Text]:
    advice = found.advice
    name, longest = advice.ratings.users.labels[advice.user], longest_title(advice)
    yield from _heading(f"For {name}", "" if found.enquiry.compare else advice.method)
    yield from message_lines(advice, width)
    if found.enquiry.compare:
        yield from comparison_lines(found.by_method, width)
        return
    for rank, reasons in enumerate(advice.reasons(advice.items, REASONS)):
        item = int(advice.items[rank])
        row = advice_row(advice, rank, remark(advice, item, reasons), width, longest)
        row.truncate(width, overflow="ellipsis")
        yield row
        if why:
            working = reason_lines(advice, item, reasons, width - 4)
            last = rank == len(advice.items) - 1  # what the sum means is said once
            yield from (line("    ", each) for each in working[: None if last else len(reasons) + 3])


def _neighbour_lines(found: Answer, width: int) -> Iterator[Text]:
    near, labels = found.neighbours, found.advice.ratings.users.labels
    if not no_neighbours(near):
        yield from _heading("Neighbours", "by similarity")
        for rank in range(len(near.others[: found.enquiry.count or None])):
            yield neighbour_row(near, rank, min(width, 60))
    if found.agreement:
        yield from _heading(f"{labels[near.user]} and {labels[found.agreement.other]}")
        yield from agreement_lines(found.agreement, width)


def report_json(found: Answer) -> dict[str, Any]:
    advice, near = found.advice, found.neighbours
    names, others = (
        advice.ratings.users.names,
        near.others[: None if found.enquiry.user or found.enquiry.rate else 0],
    )
    result: dict[str, Any] = {
        "user": names[advice.user] if advice.user < len(found.file.matrix.users) else found.enquiry.user,
        "method": advice.method,
        "personal": advice.personal,
        "neighbours": [
            {"user": names[other], "similarity": float(near.similarity[other])} for other in others
        ],
        "items": _items(advice),
        "notes": [*found.file.notes, *filter(None, [advice.message])],
    }
    if found.enquiry.compare:
        result["methods"] = {name: _items(each) for name, each in found.by_method.items()}
    if terms := found.agreement:
        result["terms"] = [
            {
                "item": advice.ratings.items.names[item],
                "ratings": [float(own), float(theirs)],
                "product": float(term),
            }
            for item, own, theirs, term in zip(
                terms.items, terms.own, terms.theirs, terms.products, strict=True
            )
        ]
    if scored := found.evaluation:
        result["test"] = {
            "users": scored.users,
            "ndcg": scored.ndcg[found.enquiry.method],
            "most_rated": scored.ndcg[BASELINE],
            "methods": {name: value for name, value in scored.ndcg.items() if name != BASELINE},
        }
    return result


def _items(advice: Advice) -> list[dict[str, Any]]:
    items = advice.ratings.items
    return [
        {
            "item": items.names[item],
            **_titled(items.title(item)),
            "score": float(advice.scores[item]),
            "raters": int(advice.ratings.counts[item]),
            "reasons": [_reason(each) for each in reasons],
        }
        for item, reasons in zip(advice.items.tolist(), advice.reasons(advice.items, REASONS), strict=True)
    ]


def _reason(reason: Reason) -> dict[str, Any]:
    return {"name": reason.name, **_titled(reason.title), "share": reason.share}


def _titled(title: str | None) -> dict[str, str]:
    return {} if title is None else {"title": title}
