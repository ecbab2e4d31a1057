"""The trades that a smaller gap asks for: hiding columns, cutting a cause, and thresholds by group."""

from whyso.bias.blinding import FOLDS, Blinding
from whyso.bias.rates import FALSE_NEGATIVES, FALSE_POSITIVES, SELECTION, Gap
from whyso.bias.remedies import Remedies
from whyso.bias.wording import ratio_text
from whyso.errors import listing, plural
from whyso.tui.views import style
from whyso.tui.views.bias import HEADS, points
from whyso.tui.views.document import Block, Section
from whyso.tui.views.layout import ReportTable, percent
from whyso.tui.views.safe import Part, line


def remedies_section(remedies: Remedies, title: str) -> Section:
    now = remedies.options[0].rates
    measures = [SELECTION, *[FALSE_POSITIVES, FALSE_NEGATIVES] * bool(now.labelled)]
    header = ["", *(HEADS[each] for each in measures), *["accuracy"] * bool(now.labelled), "changed"]
    rows: list[list[Part]] = [
        [
            each.name,
            *("n/a" if (gap := remedies.gap(each, measure)) is None else points(gap) for measure in measures),
            *[(percent(each.rates.accuracy), style.STRONG)] * bool(now.labelled),
            percent(each.changed),
        ]
        for each in remedies.options
    ]
    notes = [
        "Gaps are in points, and above zero favour {} over {}.".format(*remedies.pair),
        "Changed is the share of rows that get the other decision.",
        "With no true outcomes, the cost in accuracy is unknown." * (not now.labelled),
        "Thresholds by group need a decision that is a cut on a score." * (not remedies.scored),
    ]
    blocks: list[Block] = [
        ReportTable(header, "<" + ">" * (len(header) - 1), rows),
        " ".join(filter(None, notes)),
    ]
    blocks += [line((f"To {each.name}", style.STRONG), f": {each.rule}.") for each in remedies.options[1:]]
    return Section(
        title,
        blocks,
        "Each group's threshold brings its rate nearest to that of all rows now. The figures are of held-out "
        "rows: each fifth is decided by thresholds set on the other four. Where the groups' outcomes differ, "
        "to level one gap opens another. Which matters most, and whether a group may be treated apart at "
        "all, is not for these figures to say.",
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
    protected, proxies = listing(variants[1].hidden), blinding.proxies
    notes = [
        f"A gap above zero favours {first}. Blind hides {protected}.",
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
