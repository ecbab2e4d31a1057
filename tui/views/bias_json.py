"""An audit as JSON."""

from typing import Any

from whyso.bias.audit import Audit
from whyso.bias.findings import Findings
from whyso.bias.rates import Gap, Group, Rates
from whyso.trees.conditions import paths

Json = dict[str, Any]


def findings_json(findings: Findings) -> Json:
    spec, lead, spread, blinding = findings.spec, findings.lead, findings.spread, findings.blinding
    result: Json = {
        "target": spec.experiment.dataset.target.name,
        "favourable": spec.experiment.dataset.target.labels[spec.favourable],
        "protected": spec.groups.title,
        "recorded": spec.recorded and _rates(spec.recorded),
        "model": _rates(lead.rates) | {"accuracy": lead.accuracy},
        "flip_rate": lead.flip_rate,
        "causes": [{"path": [], "attribute": name, "share": share} for name, share in spread.causes]
        if spread
        else _causes(findings.audit),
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
    return {"groups": [_group(group) for group in rates.groups], **_gap(rates.gap)}


def _group(group: Group) -> Json:
    return {
        "group": group.name,
        "rows": group.rows,
        "selected": int(group.selected) if group.selected.denominator == 1 else float(group.selected),
        "rate": float(group.rate),
        **dict(zip(("low", "high"), group.interval, strict=True)),
        "small": group.small,
        "true_positive_rate": group.true_positive_rate,
        "false_positive_rate": group.false_positive_rate,
    }


def _gap(gap: Gap | None) -> Json:
    return {
        "between": gap and gap.between,
        "gap": gap and gap.size,
        "gap_interval": gap and gap.interval,
        "ratio": None if gap is None or gap.ratio is None else float(gap.ratio),
        "flagged": bool(gap and gap.flagged),
    }


def _causes(audit: Audit) -> list[Json]:
    nodes, wanted = audit.causes.tolist(), set(audit.causes.tolist())
    tests = {
        node: [each.text for each in path.values()] for node, path in paths(audit.tree) if node in wanted
    }
    return [
        {"path": tests[node], "attribute": audit.tree.column(node).name, "share": float(audit.shares[node])}
        for node in nodes
    ]
