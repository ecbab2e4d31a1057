"""A tree's leaves as segments, and each attribute's importance."""

from collections.abc import Sequence

from rich.text import Text

from whyso.trees.segments import Segment
from whyso.trees.stats import show_rows
from whyso.trees.tree import Tree
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.layout import percent, table, wrap_plain
from whyso.tui.views.safe import Part, line


def segment_lines(tree: Tree, found: Sequence[Segment], target: str, width: int) -> list[Text]:
    """Each segment's figures, with its rule under them."""
    show = tree.moments.show if tree.numeric else percent
    held = any(each.held_rows is not None for each in found)
    of = "each segment's own answer" if tree.positive is None else f"{target} = {tree.classes[tree.positive]}"

    def cells(each: Segment) -> list[Part]:
        row: list[Part] = [
            (f"#{each.number}", style.STRONG),
            show_rows(each.rows),
            percent(each.share),
            (show(each.value), style.KEY),
            " to ".join(map(show, each.interval or ())),
            "" if each.lift is None else f"{each.lift:.2f}",
        ]
        if each.held_value is not None:
            row.append(f"{show(each.held_value)} of {show_rows(each.held_rows or 0)}")
        elif held:
            row.append("")
        return row if tree.numeric else [*row, each.prediction]

    header = ["segment", "rows", "share", "mean" if tree.numeric else "rate", "95% interval", "lift"]
    if held:
        header.append("held out")
    align = ">" * len(header)
    if not tree.numeric:
        header, align = [*header, "answer"], align + "<"
    head, *rows = table([*map(cells, found)], align, header=header, width=width)
    lines = [line((f"the mean of {target}" if tree.numeric else f"the rate of {of}", style.STRONG)), head]
    for row, each in zip(rows, found, strict=True):
        lines += [row, *(line(f"    {part}") for part in wrap_plain(each.rule, width - 4, 2))]
    return lines


def importance_lines(shares: Sequence[tuple[str, float]], width: int) -> list[Text]:
    rows: list[list[Part]] = [[name, percent(share), bar(share, 20)] for name, share in shares if share]
    return table(rows, "<>>", header=("attribute", "of the gain", ""), width=width) if rows else []


def segment_note(tree: Tree) -> str:
    measure = "mean" if tree.numeric else "rate"
    return (
        f"A segment is a leaf, and its share is of the training rows. Lift is its {measure} over that of all "
        "rows, so 2 is twice the usual."
    )


def importance_note(shares: Sequence[tuple[str, float]]) -> str:
    unused = sum(not share for _, share in shares)
    others = f"The other {unused:,} brought none. " if unused > 1 else ""
    return (
        f"Each split's gain, times its rows, is credited to its attribute. {others}"
        "An attribute can matter and still get none, if a similar one took its place."
    )
