"""A curve drawn in terminal cells: in Braille dots, or in ASCII."""

from collections.abc import Callable
from itertools import groupby

import numpy as np
from rich.text import Text

from whyso.arrays import Array, Floats, Mask
from whyso.evaluation.curves import Curve, Series
from whyso.tui.views import style
from whyso.tui.views.layout import fit, spread
from whyso.tui.views.safe import line

BRAILLE = 0x2800
DOT_BITS = np.array([[0x40, 0x80], [0x04, 0x20], [0x02, 0x10], [0x01, 0x08]])  # from the bottom up
MIN_WIDTH, MIN_HEIGHT = 20, 5
Scale = Callable[[Floats], Floats]  # to the range from 0 to 1


def plot_lines(
    curve: Curve,
    width: int,
    height: int,
    *,
    ascii_only: bool = False,
    beside: Series | None = None,
    marker: tuple[float, float] | None = None,
) -> list[Text]:
    """The training rows' series, or the one `beside`, is drawn in rings, so that colour is never needed."""
    width, rows = max(width, MIN_WIDTH), max(height, MIN_HEIGHT) - 3
    second, logarithmic = curve.training or beside, curve.kind == "log line"
    drawn = [each for each in (curve.held_out, second, curve.guide) if each]
    xs, ys = np.concatenate([each.x for each in drawn]), np.concatenate([each.y for each in drawn])
    if curve.kind == "line" and ys.min() >= 0 and ys.max() <= 1:
        ys = np.append(ys, 0)
    y_ticks = {rows - 1: ys.max(), 0: ys.min()}
    if rows >= 5:
        y_ticks[rows // 2] = ys.min() + np.ptp(ys) * (rows // 2) / (rows - 1)
    y_labels = {row: _tick(value, np.ptp(ys)) for row, value in y_ticks.items()}
    margin = max(map(len, y_labels.values()))
    columns = width - margin - 1
    scales = _scale(xs, logarithmic), _scale(ys, False)
    glyphs, colours = np.full((rows, columns), " "), np.full((rows, columns), "", object)

    def put(cells: Mask, glyph: str | Array, colour: str) -> None:
        glyphs[cells], colours[cells] = glyph, colour

    def dots(series: Series, per_cell: tuple[int, int] = (1, 1), joined: bool = True) -> Mask:
        return _dots(series, scales, (rows * per_cell[0], columns * per_cell[1]), joined)

    every_other = np.arange(columns) % 2 == 0
    if curve.guide:
        put(dots(curve.guide) & every_other, "·", style.MUTED)
    if second:
        put(dots(second) & every_other, "○", style.series(1))
    if ascii_only:
        put(dots(curve.held_out, joined=curve.kind != "scatter"), "*", style.ACCENT)
    else:
        fine = dots(curve.held_out, (4, 2), curve.kind != "scatter").reshape(rows, 4, columns, 2)
        bits = (fine * DOT_BITS[:, None, :]).sum(axis=(1, 3))
        put(bits > 0, np.array([chr(BRAILLE + each) for each in bits[bits > 0]], "U1"), style.ACCENT)
    if marker:
        point = Series("", np.array(marker[:1]), np.array(marker[1:]))
        put(dots(point, joined=False), "@" if ascii_only else "●", style.STRONG)

    key = [(f"{'**' if ascii_only else '⠒⠒'} {curve.held_out.name}", style.ACCENT)]
    key += [(f"  ○ {second.name}", style.series(1))] if second else []
    if curve.guide and len(curve.y_label) + line(*key).cell_len + len(curve.guide.name) + 6 <= width:
        key.append((f"  · {curve.guide.name}", style.MUTED))
    lines = [spread((curve.y_label, style.HEADING), line(*key), width)]
    for row in reversed(range(rows)):
        axis = f"{y_labels.get(row, ''):>{margin}}{'┤' if row in y_labels else '│'}"
        runs = groupby(zip(glyphs[row].tolist(), colours[row], strict=True), key=lambda cell: cell[1])
        lines.append(
            line((axis, style.MUTED), *(("".join(g for g, _ in run), colour) for colour, run in runs))
        )
    return [*lines, *(line(" " * margin, each) for each in _x_axis(curve, xs, columns, scales[0]))]


def _x_axis(curve: Curve, xs: Floats, columns: int, scale: Scale) -> list[Text]:
    """A logarithmic one has its powers of ten marked on it."""
    rule = "─" * columns
    if curve.kind == "log line":
        for power in (10**k for k in range(1, 10) if xs.min() < 10**k < xs.max()):
            label, at = f"┬{power:,}", round(float(scale(np.array([power], float))[0]) * (columns - 1))
            rule = rule[:at] + label + rule[at + len(label) :] if at + len(label) <= columns else rule
    low, high = (
        f"{x:,.0f}" if curve.kind == "log line" else _tick(x, float(np.ptp(xs))) for x in (xs.min(), xs.max())
    )
    room = columns - len(low) - len(high)
    name = fit((curve.x_label.center(room), style.HEADING), room)
    return [line((f"└{rule}", style.MUTED)), line(" ", (low, style.MUTED), name, (high, style.MUTED))]


def _tick(value: float, span: float) -> str:
    """With the digits that tell the ends of its axis apart."""
    if not 1e-4 < span < 1e7:
        return f"{value:.3g}"
    text = f"{value:z,.{max(1 - int(np.floor(np.log10(span))), 0) + (span < 0.2)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _scale(values: Floats, logarithmic: bool) -> Scale:
    stretch: Scale = np.log if logarithmic else np.asarray
    low, span = stretch(values).min(), np.ptp(stretch(values))
    return lambda some: (stretch(some) - low) / (span or 1)


def _dots(series: Series, scales: tuple[Scale, Scale], size: tuple[int, int], joined: bool) -> Mask:
    """[row from the bottom, column]"""
    x, y = scales[0](series.x) * (size[1] - 1), scales[1](series.y) * (size[0] - 1)
    if joined:  # a dot at every step of the longer way
        along = np.append(0, np.cumsum(np.maximum(np.abs(np.diff(x)), np.abs(np.diff(y)))))
        steps = np.append(np.arange(along[-1]), along[-1])
        x, y = np.interp(steps, along, x), np.interp(steps, along, y)
    dots = np.zeros(size, bool)
    dots[y.round().astype(int).clip(0, size[0] - 1), x.round().astype(int).clip(0, size[1] - 1)] = True
    return dots
