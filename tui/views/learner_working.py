"""What a learner has learned: OneR's rule, naive Bayes' table and product, the yardsticks' importances."""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from rich.text import Text

from whyso.baselines.bayes import Frequencies, NaiveBayes
from whyso.baselines.constant import Constant
from whyso.baselines.oner import OneR, Rule
from whyso.errors import plural
from whyso.scoring.working import Working
from whyso.tables.table import MISSING_LABEL
from whyso.trees.export import text_lines
from whyso.trees.tree import Tree
from whyso.tui.views import style
from whyso.tui.views.bars import bar
from whyso.tui.views.layout import percent, table, wrap
from whyso.tui.views.safe import Part, line
from whyso.tui.views.segments import importance_lines

LISTED, LISTED_VALUES = 60, 12
CLASS_WIDTH, NAME_WIDTH = 14, 24


def working_lines(working: Working, width: int, row: int = 0) -> list[Text]:
    """`row` is the place, among the examples, of the one that naive Bayes works through."""
    model, training = working.model, working.training
    fitted = f"fitted on {plural(len(training), 'row')}"
    if isinstance(model, Tree):
        drawn = [*map(line, islice(text_lines(model), LISTED + 1))]
        drawn[LISTED:] = [line(("and more; the Tree lab and whyso tree show it all", style.MUTED))] * (
            len(drawn) > LISTED
        )
        return [
            _heading("The tree", fitted),
            *drawn,
            line(),
            *importance_lines(working.tree_importance, width),
        ]
    if isinstance(model, Constant):
        best = int(model.answer.argmax())
        answer = (
            f"always {float(model.answer):,.6g}, the mean"
            if training.numeric
            else f"always '{training.target.labels[best]}', the class of {percent(model.answer[best])}"
        )
        return [_heading("The rule", fitted), *wrap(answer, width)]
    if isinstance(model, OneR):
        return [_heading("The rule", fitted), *_oner(model, working, width)]
    if isinstance(model, NaiveBayes):
        return [
            *_product(model, working, row, width),
            line(),
            _heading("The table", fitted),
            *_table(model, working, width),
        ]
    return [_heading("Importance", fitted), *_importances(working, model.by_impurity, width)]


def _heading(title: str, remark: str) -> Text:
    return line((title, style.STRONG), (f" · {remark}", style.MUTED))


def _oner(model: OneR, working: Working, width: int) -> list[Text]:
    rule, labels, rows = model.rules[0], working.training.target.labels, len(working.training)
    said: list[list[Part]] = [
        [test, (f"→ {labels[counts.argmax()]}", style.KEY), f"{counts.max():,} of {counts.sum():,}"]
        for test, counts in zip(_tests(rule), rule.counts, strict=True)
        if counts.any()
    ]
    rivals = [
        [each.column.name, f"{each.correct:,} of {rows:,}", percent(each.correct / rows)]
        for each in model.rules
    ]
    return [
        *_some(table(said[:LISTED], "<<>", header=(rule.column.name, "", "right"), width=width), len(said)),
        line(),
        *_some(
            table(rivals[:LISTED], "<>>", header=("each attribute's best rule", "right", ""), width=width),
            len(rivals),
        ),
    ]


def _some(lines: list[Text], count: int) -> list[Text]:
    return lines + [line((f"and {count - LISTED:,} more", style.MUTED))] * (count > LISTED)


def _tests(rule: Rule) -> Iterator[str]:
    if rule.column.ordered:
        cuts = [rule.column.show(float(f"{cut:.12g}")) for cut in rule.cuts]
        yield from (f"< {cut}" for cut in cuts)
        yield f">= {cuts[-1]}" if cuts else "any number"
    else:
        yield from rule.column.values
    yield MISSING_LABEL


def _shown_classes(order: np.ndarray, width: int) -> list[int]:
    """As many as fit, in the table's own order."""
    return sorted(order[: max((width - NAME_WIDTH) // CLASS_WIDTH, 2)].tolist())


def _table(model: NaiveBayes, working: Working, width: int) -> list[Text]:
    labels = working.training.target.labels
    shown = _shown_classes(np.argsort(-model.counts, kind="stable"), width)
    total = model.counts.sum() + len(labels)
    rows: list[list[Part]] = [
        [("prior", style.STRONG), *(f"{model.counts[c] + 1:,}/{total:,}" for c in shown)]
    ]
    for factor in model.factors[:LISTED]:
        column = factor.column
        if isinstance(factor, Frequencies):
            rows.append([(column.name, style.STRONG), *[""] * len(shown)])
            common = sorted(np.argsort(-factor.counts.sum(axis=1), kind="stable")[:LISTED_VALUES].tolist())
            rows += [
                [
                    f"  {column.values[v]}",
                    *(f"{factor.counts[v, c] + 1:,}/{factor.totals[c]:,}" for c in shown),
                ]
                for v in common
            ]
            if more := len(factor.counts) - len(common):
                rows.append([(f"  and {more:,} more", style.MUTED), *[""] * len(shown)])
        elif column.kind == "date":
            days = (
                f"{column.show(factor.means[c])[:10]} ±{factor.deviations[c] / 86_400:,.0f}d" for c in shown
            )
            rows.append([(column.name, style.STRONG), *days])
        else:
            bells = (f"{factor.means[c]:,.4g} ±{factor.deviations[c]:,.3g}" for c in shown)
            rows.append([(column.name, style.STRONG), *bells])
    about = "Every count has 1 added (Laplace). A number has its mean ± standard deviation."
    about += f" These are the {len(shown)} commonest of {len(labels):,} classes." * (len(shown) < len(labels))
    lines = table(rows, "<" + ">" * len(shown), header=("", *(labels[c] for c in shown)), width=width)
    return [*_some(lines, len(model.factors)), *wrap((about, style.MUTED), width)]


def _product(model: NaiveBayes, working: Working, place: int, width: int) -> list[Text]:
    examples, labels = working.examples, working.training.target.labels
    one = examples.view(examples.rows[place : place + 1])
    probabilities = model.predict(one)[0]
    shown = _shown_classes(np.argsort(-probabilities, kind="stable"), width)
    rows: list[list[Part]] = [["prior", *(f"{model.priors[c]:.3g}" for c in shown)]]
    logs = [factor.log_likelihoods(one)[0] for factor in model.factors]
    for factor, own in zip(model.factors[:LISTED], logs, strict=False):
        column = one.column(factor.column.name)
        cells = (_power(own[c]) if own.any() else ("skipped", style.MUTED) for c in shown)
        rows.append([f"× {column.name} = {column.show(column.cell(int(one.rows[0])))}", *cells])
    if rest := logs[LISTED:]:
        rows.append([f"× {len(rest):,} more", *(_power(sum(each[c] for each in rest)) for c in shown)])
    products, best = model.log_products(one)[0], probabilities.argmax()
    rows.append(["= product", *(_power(products[c]) for c in shown)])
    rows.append(
        ["its share of all", *((percent(probabilities[c]), style.KEY if c == best else "") for c in shown)]
    )
    heading = _heading("One row's product", f"row {one.rows[0]:,} of {Path(examples.name).name}")
    return [
        heading,
        *table(rows, "<" + ">" * len(shown), header=("", *(labels[c] for c in shown)), width=width),
    ]


def _power(logarithm: float) -> str:
    """e to that power, even if a float cannot hold it."""
    if abs(logarithm) < 700:
        return f"{math.exp(logarithm):.3g}"
    exponent, rest = divmod(logarithm / math.log(10), 1)
    return f"{10**rest:.2f}e{exponent:+.6g}"


def _importances(working: Working, by_impurity: bool, width: int) -> list[Text]:
    own, trees = dict(working.importance), dict(working.tree_importance)
    names = [name for name in {**own, **trees} if own.get(name) or trees.get(name)]
    most = max([*own.values(), *trees.values()], default=1)

    def cells(share: float, colour: int) -> list[Part]:
        return [percent(share) if share else "", bar(share / most, 12, style.series(colour))]

    rows = [[name, *cells(own.get(name, 0), 0), *cells(trees.get(name, 0), 1)] for name in names[:LISTED]]
    how = "fall in impurity" if by_impurity else "rise in error when an attribute is shuffled"
    about = f"Its own are shares of the {how}, on the training rows. The tree's are shares of its gain."
    lines = table(rows, "<>>>>", header=("attribute", "its own", "", "the tree's", ""), width=width)
    return [*_some(lines, len(names)), *wrap((about, style.MUTED), width)]
