"""An audit as JSON."""

from typing import Any

from whyso.bias.causes import Causes
from whyso.bias.findings import DecisionFindings, Findings
from whyso.bias.rates import ERRORS, FALSE_NEGATIVES, SELECTION, Gap, Group, Rates
from whyso.bias.wording import gap_sentence, subject, verdict
from whyso.trees.conditions import paths

Json = dict[str, Any]


def findings_json(findings: Findings | DecisionFindings) -> Json:
    result: Json = {"audited": subject(findings.spec), "protected": findings.spec.groups.title}
    result |= _of_tree(findings) if isinstance(findings, Findings) else _of_decision(findings)
    return result | _advice(findings)


def _of_decision(findings: DecisionFindings) -> Json:
    spec, imitation = findings.spec, findings.imitation
    return {
        "selects": str(spec.decision),
        "outcome": spec.outcome and str(spec.outcome),
        "adverse": spec.adverse,
        "decision": _rates(spec.found) | {"accuracy": spec.found.accuracy},
        "imitation": {
            "leaves": imitation.causes.tree.leaves,
            "agreement": imitation.agreement,
            "baseline": imitation.baseline,
            "left_out": imitation.copies,
            "held_out": len(imitation.experiment.test or ()),
        },
        "causes": _causes(imitation.causes),
    }


def _advice(findings: Findings | DecisionFindings) -> Json:
    result: Json = {
        "proxies": [
            {
                "attribute": proxy.column.name,
                "score": proxy.score,
                "gain": proxy.gain.gain,
                "chance": proxy.chance,
                "threshold": proxy.gain.threshold,
            }
            for proxy in findings.proxies.ranked
        ],
        "warnings": findings.warnings,
    }
    if remedies := findings.remedies:
        result["remedies"] = [
            {"name": each.name, "rule": each.rule, **_gap(each.rates.between(remedies.pair))}
            | {f"{measure.key}_gap": remedies.gap(each, measure) for measure in ERRORS}
            | {"accuracy": each.rates.accuracy, "changed": each.changed}
            for each in remedies.options
        ]
    return result


def _of_tree(findings: Findings) -> Json:
    spec, lead, spread, blinding = findings.spec, findings.lead, findings.spread, findings.blinding
    result: Json = {
        "target": spec.experiment.dataset.target.name,
        "favourable": spec.experiment.dataset.target.labels[spec.favourable],
        "recorded": spec.recorded and _rates(spec.recorded),
        "model": _rates(lead.rates) | {"accuracy": lead.accuracy},
        "flip_rate": lead.flip_rate,
        "causes": [{"path": [], "attribute": name, "share": share} for name, share in spread.causes]
        if spread
        else _causes(findings.audit.causes),
    }
    if spread:
        result["spread"] = {
            "gaps": spread.gaps.tolist(),
            "min": float(spread.gaps.min()),
            "median": spread.median,
            "max": float(spread.gaps.max()),
            "worst_seed": spread.seeds[spread.worst],
            "one_tree": findings.audit.rates.between(spread.gap.between).size,
        }
    if blinding:
        result["blind"] = [
            {"name": each.name, "hidden": each.hidden, **_gap(each.gap)}
            | {"flip_rate": each.flip_rate, "accuracy": each.accuracy}
            for each in blinding.variants
        ]
    return result


def _rates(rates: Rates) -> Json:
    return {
        "groups": [_group(group) for group in rates.groups],
        **_gap(rates.gap),
        "flagged": rates.flagged,
        "also_low": [group.name for group in rates.also_low],
        "verdict": verdict(rates),
        "error_gaps": {
            gap.measure.key: {
                "between": gap.between,
                "gap": gap.size,
                "gap_interval": gap.interval,
                "sentence": gap_sentence(gap),
            }
            for gap in rates.error_gaps
        },
    }


def _group(group: Group) -> Json:
    missed = group[FALSE_NEGATIVES]
    return {
        "group": group.name,
        "rows": group.rows,
        "selected": int(group.selected) if group.selected.denominator == 1 else float(group.selected),
        "rate": float(group.rate),
        **dict(zip(("low", "high"), group[SELECTION].interval, strict=True)),
        "small": group.small,
        "true_positive_rate": float(group.true_positives / missed.of) if missed.of else None,
        **{measure.key: group[measure].value for measure in ERRORS},
    }


def _gap(gap: Gap | None) -> Json:
    return {
        "between": gap and gap.between,
        "gap": gap and gap.size,
        "gap_interval": gap and gap.interval,
        "ratio": None if gap is None or gap.ratio is None else float(gap.ratio),
        "flagged": bool(gap and gap.flagged),
    }


def _causes(causes: Causes) -> list[Json]:
    tree, nodes = causes.tree, causes.nodes.tolist()
    wanted = set(nodes)
    tests = {node: [each.text for each in path.values()] for node, path in paths(tree) if node in wanted}
    found: list[Json] = [
        {"path": tests[node], "attribute": tree.column(node).name, "share": float(causes.shares[node])}
        for node in nodes
    ]
    if not causes.imitated:
        return found
    for cause, node in zip(found, nodes, strict=True):
        cause["rule"] = str(causes.likelier(node) or cause["attribute"])
    return [*found, {"path": [], "attribute": None, "share": causes.unexplained, "rule": None}]
