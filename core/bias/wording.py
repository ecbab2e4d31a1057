"""An audit's findings in words. They say who bears a gap, and never that a decision is fair or legal."""

import math

from whyso.bias.rates import FALSE_NEGATIVES, FALSE_POSITIVES, PRECISION, SELECTION, Gap, Group, Rates
from whyso.bias.recorded import DecisionSpec, Imitation
from whyso.bias.spec import AuditSpec
from whyso.errors import listing, plural

NAMED = 4  # groups, in one sentence
# What is true of the group that fares worse: where to be selected is a benefit, and where it is a harm.
BURDENS = {
    SELECTION: ("selected less often", "selected more often"),
    FALSE_POSITIVES: ("selected by mistake less often", "wrongly selected more often"),
    FALSE_NEGATIVES: ("wrongly passed over more often", "let off by mistake less often"),
    PRECISION: ("may be held to a higher bar", "selection is more often wrong"),
}


def subject(spec: AuditSpec | DecisionSpec) -> str:
    """What is audited, for the top of a result."""
    if isinstance(spec, AuditSpec):
        hidden = "" if spec.sees_protected else ", which it cannot see"
        return f"Audited: a tree that predicts {spec.outcome}, by {spec.groups.title}{hidden}."
    outcome = f"It was right where {spec.outcome}." if spec.outcome else "No outcome says when it was right."
    return (
        f"Audited: the decision {spec.decision} in the file, by {spec.groups.title}. "
        f"To be selected is a {'harm' if spec.adverse else 'benefit'}. {outcome}"
    )


def extent(gap: Gap) -> str:
    """`12.0 points (4.1 to 19.9)`, whichever group is favoured."""
    gap = gap.upright
    return "{:.1f} points ({:z.1f} to {:z.1f})".format(
        *(100 * each for each in (gap.size, *gap.interval))
    ).replace("-", "−")


def burden(gap: Gap) -> str:
    """What is true of the group that bears a gap."""
    return BURDENS[gap.measure][gap.adverse]


def gap_sentence(gap: Gap) -> str:
    worse, better = (
        f"{group[gap.measure].value:.1%} in {group.name}" for group in (gap.upright.second, gap.upright.first)
    )
    who = f"{gap.upright.second.name} bears it: {burden(gap)}" if gap.clear else "That is no clear difference"
    return f"{gap.measure.name.capitalize()}: {worse} against {better}, a gap of {extent(gap)}. {who}."


def ratio_text(gap: Gap) -> str:
    """Rounded down, so that a ratio below four fifths never reads 0.80."""
    return "n/a" if gap.ratio is None else f"{math.floor(gap.ratio * 100) / 100:.2f}"


def ratio_phrase(gap: Gap) -> str:
    if gap.ratio is None:
        return "so there is no ratio to judge"
    of = " for not being selected" * gap.adverse
    return f"ratio {ratio_text(gap)}{of}, {'not ' * (not gap.flagged)}below four fifths"


def also_low(rates: Rates, brief: bool = False) -> str:
    """The other groups that the verdict must name, if there are any."""

    def named(group: Group) -> str:
        share = f"{group.fares(SELECTION, rates.adverse).value:.1%} of {group.rows:,}"
        return group.name if brief else f"{group.name} ({share}{' not selected' * rates.adverse})"

    if not (low := rates.also_low):
        return ""
    more = f" and {len(low) - NAMED:,} more" * (len(low) > NAMED)
    bar = "" if brief else " four fifths of the best rate"
    return f"Also clearly below{bar}: {', '.join(map(named, low[:NAMED]))}{more}."


def sentence(phrase: str) -> str:
    return f"{phrase[0].upper()}{phrase[1:]}."


def ratio_sentence(gap: Gap) -> str:
    return sentence(ratio_phrase(gap) if gap.ratio is not None else f"{gap}, {ratio_phrase(gap)}")


def verdict(rates: Rates) -> str:
    if rates.gap is None:
        return "There are no two groups to compare here."
    gap = rates.gap.upright
    if gap.ratio is None:
        return f"{ratio_sentence(gap)} {also_low(rates)}".strip()
    whom = (
        f"towards {gap.first.name} over {gap.second.name}"
        if gap.size
        else "between {} and {}".format(*gap.between)
    )
    small = "A small group is compared, so this says little." * (gap.first.small or gap.second.small)
    return " ".join(filter(None, [f"Gap {extent(gap)} {whom}; {ratio_phrase(gap)}.", small, also_low(rates)]))


def fidelity(imitation: Imitation) -> str:
    leaves, test = plural(imitation.causes.tree.leaves, "leaf", "leaves"), imitation.experiment.test
    rows = plural(len(test), "held-out row") if test else "its own rows"
    text = (
        f"A tree of {leaves} gives the same decision for {imitation.agreement:.1%} of {rows}; "
        f"one answer for all would match {imitation.baseline:.1%}."
    )
    if imitation.copies:
        text += (
            f" It leaves out {listing(imitation.copies)}, as the decision or the outcome under another name."
        )
    return text


def leak_warning(leaks: tuple[str, ...], imitated: bool) -> str:
    gives = f"{'Each of ' * (len(leaks) > 1)}{listing(leaks)} alone all but gives"
    if imitated:
        return f"{gives} the decision away. If it only restates the decision, it hides the real causes"
    return f"{gives} the target away. If it is known only afterwards, these rates are too good"
