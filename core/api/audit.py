"""`whyso.audit`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from whyso.api.inputs import as_frame, as_series
from whyso.api.reading import warn
from whyso.bias.as_json import Json, findings_json
from whyso.bias.findings import DecisionFindings, audit_decision
from whyso.bias.recorded import TRUE_AND_FALSE, DecisionSpec
from whyso.bias.wording import fidelity, gap_sentence
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.frames import table_of
from whyso.reading.header import distinct_names


class AuditResult:
    """Printed, it says what was found. Its tables are Polars frames, with the keys of `whyso bias --json`."""

    def __init__(self, findings: DecisionFindings) -> None:
        self._findings, self._json = findings, findings_json(findings)
        decision = self._json["decision"]
        self.between: tuple[str, str] = decision["between"]
        self.gap: float = decision["gap"]
        self.ratio: float | None = decision["ratio"]
        self.flagged: bool = decision["flagged"]
        self.agreement = findings.imitation.agreement
        self.groups = _frame(decision["groups"])
        self.error_gaps = _frame([{"measure": key, **gap} for key, gap in decision["error_gaps"].items()])
        self.causes, self.proxies = _frame(self._json["causes"]), _frame(self._json["proxies"])

    def remedies(self, proxies: Sequence[str] | None = None) -> pl.DataFrame:
        """Other ways to decide, with their gaps and accuracy. The blind one hides `proxies` too."""
        return _frame(findings_json(self._findings.with_remedies(proxies, Progress()))["remedies"])

    def to_dict(self) -> Json:
        """What the command prints as JSON."""
        return findings_json(self._findings)

    def __repr__(self) -> str:
        errors = map(gap_sentence, self._findings.spec.found.error_gaps)
        causes = (
            f"{100 * share:+z6.1f}  {rule or 'not explained'}{' where ' * bool(path)}{' and '.join(path)}"
            for path, rule, share in self.causes.select("path", "rule", "share").head(5).iter_rows()
        )
        opening = self._json["audited"], self._json["decision"]["verdict"]
        return "\n".join(
            [*opening, *errors, fidelity(self._findings.imitation), "Its largest causes, in points:", *causes]
        )


def audit(
    data: Any,
    *,
    protected: Any,
    decision: Any,
    outcome: Any = None,
    adverse: bool = False,
    compare: tuple[str, str] | None = None,
    ignore: str | Sequence[str] = (),
    max_leaves: int | None = None,
    seed: int = 0,
) -> AuditResult:
    """Audit a decision on the rows of a data frame: who is selected, who bears the errors, and why.

    `protected` is a column or a test on one, or several to cross; or a series with each row's group.
    `decision` and `outcome` are each a test such as `"score>4"`, a column of yes and no, or one truth value
    for each row, such as a model's predictions. `adverse` says that to be selected is a harm. The rest shape
    the tree that imitates the decision.
    """
    frame = as_frame(data)
    settings: dict[str, Any] = {
        "adverse": adverse,
        "compare": compare,
        "max_leaves": max_leaves,
        "seed": seed,
    }
    if _is_series(protected):
        groups = _one_for_each_row("protected", protected, len(frame))
        frame, protected = _with_column(frame, groups, str(protected.name or "group"))
    settings["protected"] = protected
    for role, name, given in (("decision", "selected", decision), ("outcome", "actual", outcome)):
        if not isinstance(given, str | None):
            frame, given = _with_column(frame, _truth_values(role, given, len(frame)), name)
        settings[role] = given
    table = table_of(frame, "data")
    hidden = {table.column(name).name for name in ([ignore] if isinstance(ignore, str) else ignore)}
    table = replace(table, columns=tuple(replace(c, ignored=c.name in hidden) for c in table.columns))
    spec = DecisionSpec.of(table, settings)
    findings = audit_decision(spec, settings, Progress())
    warn([*table.notes, *spec.notes, *findings.warnings])
    return AuditResult(findings)


def _with_column(frame: pl.DataFrame, cells: pl.Series, name: str) -> tuple[pl.DataFrame, str]:
    """And the column's name. A series that was taken from the frame is not added again."""
    if name in frame.columns and frame[name].equals(cells):
        return frame, name
    name = distinct_names([*frame.columns, name])[-1]
    return frame.with_columns(cells.alias(name)), name


def _truth_values(role: str, cells: Any, rows: int) -> pl.Series:
    series = _one_for_each_row(role, cells, rows)
    values = (
        (series.drop_nans() if series.dtype.is_float() else series)
        .drop_nulls()
        .unique(maintain_order=True)
        .head(3)
        .to_list()
    )
    spelled = {str(int(each) if each in (0, 1) else each).casefold() for each in values}
    if not any(spelled <= {*pair} for pair in TRUE_AND_FALSE):
        example = f"> {series.median()!r}" if series.dtype.is_numeric() else f"== {values[0]!r}"
        raise UserError(
            f"`{role}` needs true or false for each row, and has {', '.join(map(repr, values))}; "
            f"compare the values first, as in values {example}"
        )
    return series


def _is_series(cells: Any) -> bool:
    return isinstance(cells, pl.Series) or hasattr(cells, "iloc")


def _one_for_each_row(role: str, cells: Any, rows: int) -> pl.Series:
    own = cells if _is_series(cells) else np.asarray(cells)
    if own.shape != (rows,):
        raise UserError(
            f"`{role}` needs one value for each of the {rows:,} rows, and has the shape {own.shape}"
        )
    return as_series(own)


def _frame(records: list[Json]) -> pl.DataFrame:
    return pl.DataFrame(records, infer_schema_length=None)
