"""Plots as SVG, for reports: curves, bars and a histogram. Series differ in dashes as well as in colour."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats
from whyso.evaluation.curves import Curve, Series
from whyso.trees.drawing import COLOURS, DIM, GREY, INK, svg_start, svg_text, text_width
from whyso.tui.views.document import shortened

WIDTH, HEIGHT = 350, 270
LEFT, RIGHT, TOP, BOTTOM = 58, WIDTH - 16, 30, HEIGHT - 42  # of the axes
LEGEND_COLUMNS, ROW = 3, 17
DASHES = ("none", "7 3", "2 2", "9 3 2 3", "12 4")
GRID = "#e6e9ed"
LABEL_CELLS, BAR_ROOM = 80, 220  # the room is for a bar and its figure
Scale = Callable[[Floats], Floats]  # to pixels


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    shown: str
    interval: tuple[float, float] | None = None


def curve_svg(curve: Curve, series: Sequence[Series]) -> Iterator[str]:
    """The `series`, on the axes and with the guide of `curve`."""
    drawn = [*series, *filter(None, [curve.guide])]
    xs, ys = np.concatenate([each.x for each in drawn]), np.concatenate([each.y for each in drawn])
    if curve.kind != "scatter" and ys.min() >= 0 and ys.max() <= 1:
        ys = np.append(ys, 0)
    x_ticks = _powers(xs) if curve.kind == "log line" else _ticks(xs)
    x, y = _scale(x_ticks, LEFT, RIGHT, curve.kind == "log line"), _scale(_ticks(ys), BOTTOM, TOP)
    yield from svg_start(WIDTH, HEIGHT + ROW * math.ceil(len(drawn) / LEGEND_COLUMNS) + 4)
    yield from _axes(curve.title, (curve.x_label, x_ticks, x), (curve.y_label, _ticks(ys), y))
    for i, each in enumerate(drawn):
        colour, dashes = (DIM, "1 3") if each is curve.guide else (COLOURS[i % 6], DASHES[i % 5])
        pen = f'fill="none" stroke="{colour}" stroke-width="1.6" stroke-dasharray="{dashes}"'
        points = [*dict.fromkeys(f"{a:.1f} {b:.1f}" for a, b in zip(x(each.x), y(each.y), strict=True))]
        scattered = curve.kind == "scatter" and each is not curve.guide
        if not scattered:
            yield f'<path d="M{"L".join(points)}" {pen}/>'
        if scattered or (len(points) <= 20 and each is not curve.guide):
            dots = f'stroke="{colour}" stroke-width="4" stroke-linecap="round" opacity="{1 - scattered / 2}"'
            yield f'<path d="M{"h0M".join(points)}h0" {dots}/>'
        left, top = 12 + i % LEGEND_COLUMNS * 112, HEIGHT + i // LEGEND_COLUMNS * ROW + 6
        yield f'<path d="M{left} {top}h22" {pen}/>'
        yield svg_text(left + 26, top + 4, shortened(each.name, 12))
    yield "</svg>"


def histogram_svg(title: str, x_label: str, y_label: str, values: Floats, mark: float) -> Iterator[str]:
    """The axis always holds zero, and a triangle points at `mark`."""
    x_ticks = _ticks(np.append(values, [0, mark]))
    counts, edges = np.histogram(values, 5 * (len(x_ticks) - 1), (x_ticks[0], x_ticks[-1]))
    y_ticks = _ticks(np.append(counts, [0, 5]))
    x, y = _scale(x_ticks, LEFT, RIGHT), _scale(y_ticks, BOTTOM, TOP)
    yield from svg_start(WIDTH, HEIGHT)
    yield from _axes(title, (x_label, x_ticks, x), (y_label, y_ticks, y))
    for left, right, top in zip(x(edges), x(edges[1:]), y(counts), strict=False):
        yield f'<path d="M{left:.1f} {BOTTOM}V{top:.1f}H{right - 0.5:.1f}V{BOTTOM}z" fill="{COLOURS[0]}"/>'
    yield f'<path d="M{x(np.array(mark)):.1f} {BOTTOM - 6}l6 10h-12z" fill="{INK}" stroke="white"/>'
    yield "</svg>"


def bars_svg(title: str, bars: Sequence[Bar]) -> Iterator[str]:
    """Of values that are not negative. An interval is a line through its bar's end."""
    labels = [shortened(each.label, LABEL_CELLS) for each in bars]
    left = max(WIDTH - BAR_ROOM, max(map(text_width, labels)) + 10)
    unit = (BAR_ROOM - 70) / (max(max([each.value, *(each.interval or ())]) for each in bars) or 1)
    yield from svg_start(left + BAR_ROOM, TOP + ROW * len(bars) + 4)
    yield _title(title)
    for i, each in enumerate(bars):
        top, end = TOP + i * ROW, left + each.value * unit
        yield svg_text(left - 6, top + 10, labels[i], 'text-anchor="end"')
        yield f'<path d="M{left} {top}H{end:.1f}v12H{left}z" fill="{COLOURS[4]}"/>'
        if each.interval:
            low, end = (left + value * unit for value in each.interval)
            yield f'<path d="M{low:.1f} {top + 3}v6m0 -3H{end:.1f}m0 -3v6" stroke="{INK}" fill="none"/>'
        yield svg_text(end + 5, top + 10, each.shown, f'fill="{DIM}"')
    yield "</svg>"


def _axes(title: str, across: tuple[str, Floats, Scale], up: tuple[str, Floats, Scale]) -> Iterator[str]:
    """Each is a name, its ticks and its scale."""
    (x_label, x_ticks, x), (y_label, y_ticks, y) = across, up
    yield _title(title)
    for tick, at in zip(_numbers(x_ticks), x(x_ticks), strict=True):
        yield f'<path d="M{at:.1f} {TOP}V{BOTTOM}" stroke="{GRID}"/>'
        yield svg_text(at, BOTTOM + 16, tick, f'text-anchor="middle" fill="{DIM}"')
    for tick, at in zip(_numbers(y_ticks), y(y_ticks), strict=True):
        yield f'<path d="M{LEFT} {at:.1f}H{RIGHT}" stroke="{GRID}"/>'
        yield svg_text(LEFT - 5, at + 4, tick, f'text-anchor="end" fill="{DIM}"')
    yield f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="{GREY}"/>'
    yield svg_text((LEFT + RIGHT) / 2, BOTTOM + 33, shortened(x_label, 44), 'text-anchor="middle"')
    yield svg_text(
        -(TOP + BOTTOM) / 2, 13, shortened(y_label, 32), 'text-anchor="middle" transform="rotate(-90)"'
    )


def _title(title: str) -> str:
    return svg_text(4, 17, shortened(title, 46), 'font-weight="bold"')


def _ticks(values: Floats) -> Floats:
    """Round numbers, from below the least value to above the greatest."""
    low, high = float(values.min()), float(values.max())
    least = (high - low or abs(high) or 1) / 5
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least * 0.999)
    first = math.floor(low / step + 1e-9)
    return np.arange(first, max(math.ceil(high / step - 1e-9), first + 1) + 1) * step


def _powers(values: Floats) -> Floats:
    """The ticks of a logarithmic axis: powers of ten or, if those are few, their doubles and halves too."""
    few = values.max() <= 200 * values.min()
    every = np.outer(10.0 ** np.arange(11), [1, 2, 5] if few else [1]).ravel()
    first = max(int(np.searchsorted(every, values.min(), "right")) - 1, 0)
    return every[first : max(int(np.searchsorted(every, values.max())), first + 1) + 1]


def _scale(ticks: Floats, start: float, end: float, logarithmic: bool = False) -> Scale:
    stretch: Scale = np.log if logarithmic else np.asarray
    low, high = stretch(ticks)[[0, -1]]
    return lambda values: start + (stretch(values) - low) / (high - low) * (end - start)


def _numbers(ticks: Floats) -> list[str]:
    """In thousands or millions, if all are that large."""
    least, most = np.abs(ticks[np.abs(ticks) > 0]).min(), np.abs(ticks).max()
    units = (each for each in ((1e6, "M"), (1e3, "k")) if most >= 10 * each[0] and least >= each[0])
    size, suffix = next(units, (1, ""))
    return [f"{tick / size:z,.7g}{suffix * bool(tick)}".replace("-", "−") for tick in ticks]
