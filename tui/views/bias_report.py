"""An audit in full, a section at a time: what the command prints, and what enter opens in the lab."""

from collections.abc import Sequence

import numpy as np

from whyso.bias.audit import Audit, AuditMeasures
from whyso.bias.blinding import FOLDS, Blinding
from whyso.bias.findings import Findings
from whyso.bias.proxies import TELLING, Proxies, Proxy
from whyso.bias.random_trees import RandomTreesAudit
from whyso.bias.rates import Gap, Rates, towards
from whyso.bias.spec import AuditSpec
from whyso.errors import listing, plural
from whyso.trees.conditions import describe, path_to
from whyso.trees.stats import ClassCounts
from whyso.tui.views import style
from whyso.tui.views.bias import points, ratio_line, ratio_text, selected_of
from whyso.tui.views.bias_document import Block, Figure, ReportTable, Section
from whyso.tui.views.gap_histogram import histogram, lean
from whyso.tui.views.layout import percent
from whyso.tui.views.safe import Part, line

MAX_ROWS = 10
LIMITS = Section(
    "What these figures cannot show",
    [
        "They describe these rows and these trees. A gap does not say why the groups differ, and no gap does "
        "not clear a decision: the recorded outcomes, the choice of columns and who is in the file may all "
        "carry bias. Four fifths is a rule of thumb for where to look closer, and settles nothing."
    ],
)


def report(findings: Findings, title: str, tree_name: str) -> list[Section]:
    spec, audit, spread = findings.spec, findings.audit, findings.spread
    sections = [_opening(spec, title), recorded_section(spec)]
    if spread:
        sections += random_trees_sections(spec, spread, tree_name, audit.rates)
    sections += [
        model_section(spec, audit, tree_name),
        causes_section(audit),
        proxies_section(spec, findings.proxies),
    ]
    return [*sections, *([blinding_section(findings.blinding)] if findings.blinding else []), LIMITS]


def recorded_section(spec: AuditSpec) -> Section:
    if spec.recorded is None:
        return Section(
            "Recorded decisions", [f"The file has no '{spec.groups.column.name}' to group them by."]
        )
    return Section(
        f"Recorded decisions · {plural(spec.recorded.rows, 'row')}",
        _rates(spec.recorded),
        "A rate is selected / rows, with its Wilson interval. The ratio is the lower rate over the higher.",
    )


def model_section(spec: AuditSpec, measures: AuditMeasures, name: str) -> Section:
    method = "The flip rate is the share of rows whose decision changes if only their group does."
    if spec.groups.title != spec.groups.column.name:
        method += " A row that changes group takes that group's median."
    accuracy = "Accuracy and error rates need true outcomes, and these rows have none."
    if measures.accuracy is not None:
        known = plural(spec.labelled, "row")
        accuracy = f"Accuracy {percent(measures.accuracy)} on the {known} with a true outcome."
        method += (
            " Of the rows whose true outcome is favourable, the true-positive rate is the share selected; "
            "of the others, the false-positive rate is. Where a group has no such rows, it is n/a."
        )
    blocks = [*_rates(measures.rates), f"Flip rate {percent(measures.flip_rate)}. {accuracy}"]
    if spec.experiment.test is None:
        blocks.append(line(("The tree has seen these rows, so they flatter it.", style.WARNING)))
    return Section(f"Decisions of {name} · {spec.rows_name}", blocks, method)


def random_trees_sections(
    spec: AuditSpec, spread: RandomTreesAudit, tree_name: str, tree_rates: Rates
) -> list[Section]:
    pair, name = spread.gap.between, plural(len(spread), "random tree")
    own = tree_rates.between(pair).size
    worst = towards(spread.gaps[spread.worst], pair)
    blocks: list[Block] = [
        Figure(lambda width: histogram(spread, [("▲", own)], width, 5)),
        f"From {points(spread.gaps.min())} to {points(spread.gaps.max())} points, with a median of "
        f"{points(spread.median)}; {lean(spread)}.",
        f"▲ is {tree_name}: {towards(own, pair)}.",
        f"The worst tree, from seed {spread.seeds[spread.worst]}: {worst}.",
    ]
    return [
        model_section(spec, spread, f"{name}, on average"),
        Section(
            f"Spread of the gap over {name}",
            blocks,
            f"Each tree draws its attributes at random, so what most of them share comes from the data. "
            f"Right of zero, a tree favours {pair[0]}.",
        ),
        Section(
            f"Causes over {name}",
            _shares(
                ("splits on",),
                [((attribute,), share) for attribute, share in spread.causes[:MAX_ROWS]],
                len(spread.causes),
                spread.gap,
            ),
        ),
    ]


def causes_section(audit: Audit) -> Section:
    tree = audit.tree
    largest = [
        (
            (tree.column(node).name, describe(path_to(tree, node)) if node else "the root"),
            float(audit.shares[node]),
        )
        for node in audit.causes[:MAX_ROWS].tolist()
    ]
    return Section(
        "Causes in that tree",
        _shares(("split on", "where"), largest, len(audit.causes), audit.gap),
        "Each step down the tree changes a row's chance of selection. A split's share is its mean change for "
        "one group less that for the other, so the shares add up to the gap.",
    )


def proxies_section(spec: AuditSpec, proxies: Proxies) -> Section:
    rows: list[list[Part]] = [
        [proxy.gain.test, f"{proxy.gain.gain:.6f}", f"{proxy.chance:.6f}", f"{proxy.score:z.3f}"]
        for proxy in proxies.ranked[:MAX_ROWS]
    ]
    blocks: list[Block] = (
        [ReportTable(("column", "gain", "by chance", "score"), "<>>>", rows)] if rows else []
    )
    if more := len(proxies.ranked) - len(rows):
        blocks.append(f"And {plural(more, 'weaker column')}.")
    telling = proxies.marked()
    blocks.append(f"Scoring {TELLING} or more: {listing(telling) if telling else 'no column'}.")
    return Section(
        f"Proxies for {spec.groups.title} · {plural(len(proxies.table.dataset), 'row')}",
        blocks,
        f"The score is (gain − chance gain) / (entropy − chance gain), where the entropy of the groups is "
        f"{proxies.table.impurity:.3f} bits. At 1 a column gives the group away; "
        "at 0 it does no better than chance.",
    )


def proxy_section(spec: AuditSpec, proxies: Proxies, proxy: Proxy) -> Section:
    """Who is in each part of one column."""
    parts, names = proxies.table.parts(proxy.gain), proxies.table.dataset.target.labels
    counts = parts.stats
    assert isinstance(counts, ClassCounts)
    shown = (-np.bincount(proxies.table.dataset.classes)).argsort(kind="stable")[:4].tolist()
    largest = (-counts.rows).argsort(kind="stable")[:100].tolist()
    rows = [
        [
            parts.values[part],
            f"{counts.rows[part]:,}",
            *(percent(counts.at(part)[group] / counts.rows[part], 0) for group in shown),
        ]
        for part in largest
    ]
    blocks: list[Block] = [
        ReportTable(
            (proxy.column.name, "rows", *(names[group] for group in shown)), "<>" + ">" * len(shown), rows
        ),
        *([f"And {plural(more, 'rarer value')}."] if (more := len(parts.values) - len(rows)) else []),
        f"(gain {proxy.gain.gain:.6f} − chance {proxy.chance:.6f}) / (entropy {proxies.table.impurity:.6f} − "
        f"chance {proxy.chance:.6f}) = {proxy.score:z.3f}",
    ]
    return Section(
        f"What {proxy.column.name} says about {spec.groups.title}",
        blocks,
        "The chance gain is the mean gain of parts of these sizes, were the groups shuffled.",
    )


def blinding_section(blinding: Blinding, brief: bool = False) -> Section:
    variants = blinding.variants
    first, second = variants[0].gap.between

    def flag(gap: Gap) -> Part:
        return "n/a" if gap.ratio is None else ("yes", f"bold {style.BAD}") if gap.flagged else "no"

    rows: list[list[Part]] = [
        ["gap, in points", *((points(each.gap.size), style.STRONG) for each in variants)],
        ["accuracy", *((percent(each.accuracy), style.STRONG) for each in variants)],
        [f"rate for {first}", *(percent(float(each.gap.first.rate)) for each in variants)],
        [f"rate for {second}", *(percent(float(each.gap.second.rate)) for each in variants)],
        ["ratio", *(ratio_text(each.gap) for each in variants)],
        ["below four fifths", *(flag(each.gap) for each in variants)],
        ["flip rate", *(percent(each.flip_rate) for each in variants)],
    ]
    protected, proxies = variants[1].hidden[0], blinding.proxies
    notes = [
        f"A gap above zero favours {first}. Blind hides '{protected}'.",
        f"The last also hides {listing(proxies)}."
        if proxies
        else "No column is marked as a proxy, so the last two agree.",
        f"The audited rows have no true outcomes, so accuracy is over {FOLDS} folds of the file."
        * blinding.folded,
    ]
    each = f"each the mean of {plural(blinding.trees, 'random tree')}" if blinding.trees else "one tree each"
    table = ReportTable(
        ("", *(variant.name for variant in variants)), "<>>>", [*rows[:2], rows[5]] if brief else rows
    )
    return Section(f"Hiding columns · {each}", [table] if brief else [table, " ".join(filter(None, notes))])


def _opening(spec: AuditSpec, title: str) -> Section:
    hidden = "" if spec.sees_protected else " The trees cannot see that column."
    return Section(
        f"Bias audit of {title}",
        [f"Who gets {spec.outcome}, by {spec.groups.title}?{hidden}"],
    )


def _rates(rates: Rates) -> list[Block]:
    header = ["group", "selected", "rate", "95% interval", *["true pos.", "false pos."] * rates.labelled]
    rows = [
        [
            group.name + " (small)" * group.small,
            selected_of(group),
            percent(float(group.rate)),
            "–".join(map(percent, group.interval)),
            percent(group.true_positive_rate),
            percent(group.false_positive_rate),
        ][: len(header)]
        for group in sorted(rates.groups, key=lambda group: -group.rate)
    ]
    return [ReportTable(header, "<" + ">" * (len(header) - 1), rows), _finding(rates.gap)]


def _finding(gap: Gap | None) -> Block:
    if gap is None:
        return "There are no two groups to compare here."
    first, second = gap.between
    if gap.ratio is None:
        return line(
            (f"Nobody is selected in {first} or {second}, so there is no ratio to judge.", style.WARNING)
        )
    low, high = map(points, gap.interval)
    return line(
        (f"Gap {towards(gap.size, gap.between)}", style.STRONG),
        f" ({first} less {second}: {low} to {high} at 95%); ",
        ratio_line(gap),
        ".",
        " A small group is compared, so this says little." * (gap.first.small or gap.second.small),
    )


def _shares(
    header: Sequence[str], largest: Sequence[tuple[Sequence[str], float]], count: int, gap: Gap
) -> list[Block]:
    if not largest:
        return [f"No split moves {gap.first.name} and {gap.second.name} apart."]
    blank = [""] * (len(header) - 1)
    rows: list[list[Part]] = [[points(share), *names] for names, share in largest]
    if more := count - len(largest):
        rows.append([points(gap.size - sum(share for _, share in largest)), f"{more:,} more", *blank])
    rows.append([(points(gap.size), style.STRONG), ("the gap", style.STRONG), *blank])
    return [ReportTable(("points", *header), ">" + "<" * len(header), rows)]
