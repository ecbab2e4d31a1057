"""Figures that are drawn both ways: in text, and as SVG."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from rich.text import Text

from whyso.errors import UserError
from whyso.evaluation.curves import Curve, curve_of
from whyso.evaluation.measures import NumberScore, Score
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.document import Figure
from whyso.tui.views.layout import table
from whyso.tui.views.plot import plot_lines
from whyso.tui.views.safe import Part, line
from whyso.tui.views.svg_plots import Bar, bars_svg, curve_svg

PLOT_HEIGHT, BAR_CELLS = 16, 24
USUAL_CURVES = ("roc", "precision", "lift", "calibration")  # which need no further fit


def curve_figures(curves: Mapping[str, Curve]) -> list[Figure]:
    """Learners' curves share their axes, if each is one line. In text, the first one's stands alone."""
    (name, first), *others = curves.items()
    if others and first.kind == "line":
        series = [replace(each.held_out, name=name) for name, each in curves.items()]
        return [Figure(_plotted(first, name), lambda: curve_svg(first, series), first.title)]

    def alone(name: str, curve: Curve) -> Figure:
        titled = replace(curve, title=f"{curve.title} · {name}")
        series = [curve.held_out, *filter(None, [curve.training])]
        return Figure(_plotted(curve, name), lambda: curve_svg(titled, series), curve.title)

    return [alone(name, curve) for name, curve in curves.items()]


def score_figures(scores: Mapping[str, Score | NumberScore]) -> list[Figure]:
    """Those curves that the scores have. Of many classes they show only one, so one curve is enough."""
    figures = []
    many = any(isinstance(score, Score) and len(score.labels) > 2 for score in scores.values())
    for name in USUAL_CURVES[:1] if many else USUAL_CURVES:
        curves = {}
        for learner, score in scores.items():
            with suppress(UserError):
                curves[learner] = curve_of(name, score)
        figures += curve_figures(curves) if curves else []
    return figures


def bar_figure(title: str, bars: Sequence[Bar]) -> Figure:
    def lines(width: int) -> list[Text]:
        most = max(each.value for each in bars) or 1
        rows: list[list[Part]] = [[it.label, it.shown, bar(it.value / most, BAR_CELLS)] for it in bars]
        return [line((title, style.STRONG)), *table(rows, "<>>", width=width)]

    return Figure(lines, lambda: bars_svg(title, bars))


def _plotted(curve: Curve, name: str) -> Callable[[int], list[Text]]:
    return lambda width: [line(f"{curve.title} · {name}"), *plot_lines(curve, width, PLOT_HEIGHT)]
