"""N-grams, completions, the histogram of a phrase, its matches, and contrasts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from whyso.errors import plural
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.layout import fit, spread, table, wrap
from whyso.tui.views.safe import Part, line

if TYPE_CHECKING:
    from whyso.text.contrasts import Contrast, Contrasts
    from whyso.text.corpus import Corpus
    from whyso.text.keywords import Excerpt, Usage
    from whyso.text.ngrams import NgramCounts

Weighted = Sequence[tuple[str, float]]
LONGEST_TERM = 200  # characters worth drawing of one term
LINE_REACH, PAGE_REACH = 250, 3000  # characters each side of a phrase, for one line and for a page
LEAST_BAR = 8
ROOMY = 60  # cells, from which a pane has room for its optional columns


def clipped(term: str) -> str:
    """A word can be as long as its file, and measuring all of it would stall the screen."""
    return term[:LONGEST_TERM]


def flat(text: str) -> str:
    """On one line, and as long as it was."""
    return text.replace("\n", " ").replace("\t", " ")


def weighted_lines(found: Weighted) -> Iterator[Text]:
    room = max((len(f"{weight:,}") for _, weight in found), default=0)
    return (line((f"{weight:>{room},}", style.ACCENT), "  ", term) for term, weight in found)


def weighted_row(found: Weighted, index: int, width: int, typed: str = "") -> Text:
    """A term, with what has been typed of it in bold, and its weight beside the heaviest's."""
    (term, weight), heaviest = found[index], found[0][1]
    name, count = line(clipped(term)), f"{weight:>{len(f'{heaviest:,}')},}"
    if typed and term.lower().startswith(typed.lower()):
        name.stylize(style.KEY, 0, len(typed))
    gauge = line(" ", bar(weight / heaviest if heaviest > 0 else 0, width // 6)) if width >= 45 else ""
    return spread(name, line(count, gauge), width)


def ngram_lines(counted: Sequence["NgramCounts"]) -> Iterator[Text]:
    for each in counted:
        yield line((f"{each.length}-grams", style.STRONG), f": {each.unique:,} unique of {each.total:,}")
        yield from weighted_lines(each.top)
        yield line()
    yield line(f"{sum(each.unique for each in counted):,} unique in all")


def unique_strip(counted: Sequence["NgramCounts"], chosen: int, width: int) -> list[Text]:
    """How many n-grams differ, for each length."""
    return strip([(f"n={each.length}: ", f"{each.unique:,}") for each in counted], chosen, width)


def label_strip(result: "Contrasts", chosen: str, width: int) -> list[Text]:
    """How many phrases mark each label."""
    counts = Counter(each.group for each in result.found)
    entries = [(f"{label}: ", f"{counts[label]:,}") for label in result.groups]
    return strip(entries, result.groups.index(chosen) + 1, width)


def strip(entries: Sequence[tuple[str, str]], chosen: int, width: int) -> list[Text]:
    """Names and figures side by side, as many round the `chosen` (from 1) as fit."""
    first, stop = max(chosen - 1 - width, 0), min(chosen + width, len(entries))
    while stop - first > 1 and sum(len(a + b) + 2 for a, b in entries[first:stop]) > width:
        first, stop = (first + 1, stop) if chosen - first > stop - chosen + 1 else (first, stop - 1)
    parts = [
        line((f"[{n}{count}]", style.KEY)) if length == chosen else line((f" {n}", style.MUTED), count, " ")
        for length, (n, count) in enumerate(entries[first:stop], first + 1)
    ]
    return [line(*parts)]


def per_hundred(rate: float) -> str:
    decimals = 2 if 0.00005 <= rate < 0.00095 else 1 if rate < 0.9995 else 0
    return f"{100 * rate:.{decimals}f}"


class Histogram:
    """A row for each cell, drawn on demand: a corpus with many classes has thousands."""

    def __init__(self, usage: "Usage") -> None:
        self._cells, groups = usage.cells, usage.corpus.groups
        self._groups = len(groups.names) if groups else 1
        self._top = max((cell.rate or 0 for cell in usage.cells), default=0) or 1
        self._bands = min(max(line(band or "").cell_len for _, band in usage.corpus.cell_names), 14)
        self._names = min(max(line(group or "").cell_len for group, _ in usage.corpus.cell_names), 10)
        self._digits = max(len(f"{max(cell.reviews for cell in usage.cells):,}"), len("have") - 1)
        self._sizes = len(f"{max(cell.of for cell in usage.cells):,}")
        self._uses = max(len(f"{max(cell.occurrences for cell in usage.cells):,}"), len("uses"))

    def header(self, width: int) -> list[Text]:
        label = fit("", self._label(0).cell_len)
        names = self._columns(label, "have", "of", "uses", "%", "95% range", None, width)
        return [line(names, style=style.HEADING)]

    def row(self, index: int, width: int) -> Text:
        cell = self._cells[index]
        rate = "n/a" if cell.rate is None else per_hundred(cell.rate)
        interval = ("–".join(map(per_hundred, cell.interval)) if cell.of else "", style.MUTED)
        counts = f"{cell.reviews:,}", (f"{cell.of:,}", style.MUTED), (f"{cell.occurrences:,}", style.MUTED)
        return self._columns(self._label(index), *counts, rate, interval, index, width)

    def _label(self, index: int) -> Text:
        cell = self._cells[index]
        band = fit(cell.band or "" if index % self._groups == 0 else "", self._bands)
        group = fit((cell.group or "", style.series(index % self._groups)), self._names)
        return line(band, " " * bool(self._bands and self._names), group) or line("all")

    def _columns(
        self,
        label: Text,
        count: Part,
        of: Part,
        uses: Part,
        rate: Part,
        interval: Part,
        index: int | None,
        width: int,
    ) -> Text:
        left = line(label, " ", fit(count, self._digits + 1, ">"), " ")
        right = line(" ", fit(rate, 4, ">"))
        # The bar comes before the other figures.
        sure = line(right, " ", fit(interval, 9, ">"))
        right = sure if width - left.cell_len - sure.cell_len >= LEAST_BAR else right
        counts = line(left, " ", fit(of, max(self._sizes, 2), ">"), "  ", fit(uses, self._uses, ">"), "  ")
        left = counts if width >= ROOMY and width - counts.cell_len - right.cell_len >= LEAST_BAR else left
        room = max(min(width - left.cell_len - right.cell_len, 40), 0)
        share = 0 if index is None else (self._cells[index].rate or 0) / self._top
        return line(left, bar(share, room, style.series((index or 0) % self._groups)), right)


def usage_summary(usage: "Usage") -> str:
    return f"{len(usage.documents):,} of {plural(len(usage.corpus), usage.corpus.noun)}"


def histogram_lines(usage: "Usage", width: int) -> list[Text]:
    histogram, uses = Histogram(usage), plural(usage.occurrences, "time")
    title = line((f"'{usage.phrase}'", style.STRONG), f" is in {usage_summary(usage)}, {uses} in all")
    return [
        title,
        line(),
        *histogram.header(width),
        *(histogram.row(i, width) for i in range(len(usage.cells))),
    ]


def tag(corpus: "Corpus", row: int) -> Text:
    """A document's rating and group, each as wide as the widest."""
    text = line()
    for labels in (corpus.ratings, corpus.groups):
        if labels:
            code, room = labels.codes[row], min(max(map(len, labels.names)), 12)
            colour = style.series(code) if labels is corpus.groups else style.STRONG
            text.append_text(line(fit((labels.names[code] if code >= 0 else "?", colour), room), " "))
    return line(text, " " if text else "")


def marked(excerpt: "Excerpt", start: int = 0) -> Text:
    shown = line(flat(excerpt.text[start:]))
    for first, last in excerpt.uses:
        shown.stylize(style.MARK, first - start, last - start)
    return shown


def match_row(label: Text, excerpt: "Excerpt", width: int) -> Text:
    """One line of a document, from a little before its first use of the phrase."""
    text, room = excerpt.text, width - label.cell_len
    first, last = excerpt.uses[0] if excerpt.uses else (0, 0)
    if cell_len(text[:last]) < room - 10:
        return line(label, marked(excerpt))
    start = first
    while start and cell_len(text[start - 1 : first]) < room // 3:
        start -= 1
    return line(
        label, ("…" * bool(start), style.MUTED), marked(excerpt, text.find(" ", start, first) + 1 or start)
    )


def match_lines(usage: "Usage", document: int, width: int) -> list[Text]:
    """A document with the phrase marked: whole or, if it is very long, the part round its first use."""
    label = tag(usage.corpus, document)
    body = wrap(marked(usage.excerpt(document, PAGE_REACH)), width - label.cell_len)
    return [line(" " * label.cell_len if i else label, each) for i, each in enumerate(body)]


def contrast_summary(result: "Contrasts") -> str:
    copies = f" Copies of a text count once, which leaves out {result.copies:,}." if result.copies else ""
    return _findings(result) + copies


def _findings(result: "Contrasts") -> str:
    if not result.tested:
        return f"No phrase is in enough {result.noun}s to compare the {result.by}s."
    if not result.found:
        return f"Of {plural(result.tested, 'phrase')} tested, none differs by more than chance allows."
    folded = f", not counting {result.folded:,} that only contain one of these" if result.folded else ""
    return (
        f"Of {plural(result.tested, 'phrase')} tested, {len(result.found):,} set a {result.by} apart"
        f"{folded}. About 1 in 20 may be chance. Rates are per 100 {result.noun}s."
    )


def contrast_row(contrast: "Contrast | None", groups: Sequence[str], width: int) -> Text:
    """One line for a pane. With no contrast, the headings."""
    room = min(max(4, *map(len, groups)), 10)
    cells: Sequence[Part] = ("phrase", "more", "rating", "%", "rest")
    if contrast:
        group = (contrast.group, style.series(groups.index(contrast.group)))
        rates = per_hundred(contrast.rate), (per_hundred(contrast.others), style.MUTED)
        cells = (clipped(contrast.term), group, (contrast.band or "all", style.MUTED), *rates)
    right = line(" ").join(map(fit, cells[1:], (room, 6, 4, 4), "<<>>"))
    return line(spread(cells[0], right, width), style="" if contrast else style.HEADING)


def mark_row(contrast: "Contrast | None", width: int) -> Text:
    """The same, for a phrase that marks a label."""
    cells: Sequence[Part] = ("phrase", "%", "rest")
    if contrast:
        cells = (
            clipped(contrast.term),
            per_hundred(contrast.rate),
            (per_hundred(contrast.others), style.MUTED),
        )
    right = line(fit(cells[1], 4, ">"), " ", fit(cells[2], 4, ">"))
    return line(spread(cells[0], right, width), style="" if contrast else style.HEADING)


def contrast_lines(result: "Contrasts", listed: Sequence["Contrast"], width: int) -> list[Text]:
    banded = result.by == "group"
    rows = [
        [
            each.term,
            each.group,
            *([each.band or "all"] if banded else []),
            f"{each.reviews:,}",
            per_hundred(each.rate),
            per_hundred(each.others),
            f"{each.at_least:.1f}×",
            f"{each.z:.1f}",
            "<0.001" if each.q < 0.001 else f"{each.q:.3f}",
        ]
        for each in listed
    ]
    names = ("phrase", "more by", "band") if banded else ("phrase", "marks")
    header = (*names, f"{result.noun}s", "rate", "others", "at least", "z", "q")
    body = [line(), *table(rows, "<" * len(names) + ">" * 6, header=header, width=width)] if rows else []
    return [*wrap(contrast_summary(result), width), *body]
