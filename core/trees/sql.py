"""A tree as one flat SQL `CASE`, in which the first rule that holds decides."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from whyso.arrays import Floats
from whyso.errors import UserError
from whyso.tables.dates import show_date
from whyso.tables.numbers import respelling
from whyso.trees.code import Answer, Cells, bounds, decision_list, lost_in_pandas, needs_mixture
from whyso.trees.conditions import Condition, describe
from whyso.trees.mixture import TIE, Factor, Mixture
from whyso.trees.model import Model
from whyso.trees.sql_dialects import BY_NAME, Dialect, SQLite

MAX_TERMS = 300  # of one sum: databases limit the depth of an expression


def sql_lines(model: Model, returns: str, dialect: str | None) -> Iterator[str]:
    tree, sql = model.tree, BY_NAME[dialect or "sqlite"]
    attributes = Cells.of(model, sql.truths)
    for cells in attributes.values():
        dated = cells.column.kind == "date"  # such text fails loudly, so a typed column is safe to allow
        if not (cells.column.regular or (dated and dialect)):
            raise cells.refusal(", or name your `dialect` if the column has a date type there" * dated)
    lost = lost_in_pandas(tree, attributes)
    if lost and not dialect:
        raise UserError(
            f"{next(iter(lost.values()))}; make them one with `missing` or `map`, "
            "or name your `dialect` if your table keeps them apart"
        )
    columns = {
        each: SqlColumn(cells, sql, from_pandas=isinstance(sql, SQLite) and each not in lost)
        for each, cells in attributes.items()
    }
    yield f"CASE /* for {sql.title} */"
    for column in columns.values():
        if column.cells.column.ordered:
            yield _comment(f"stop at any {column.cells.column.name} that would be misread")
            yield f"  WHEN {column.unreadable}\n    THEN {column.failure(tree.numeric or returns != 'label')}"
    for path, answer in decision_list(tree, returns):
        tests = "\n    AND ".join(columns[each].test(condition) for each, condition in path.items())
        start = f"WHEN {tests or '1 = 1'}\n    THEN" if path or len(tree) == 1 else "ELSE"
        yield from [_comment(describe(path))] * bool(path)
        yield f"  {start} {_literal(answer, sql)}"
    if needs_mixture(tree, returns):
        yield _comment("a row with a gap goes down every branch")
        yield f"  ELSE {_mixture(Mixture.of(tree, returns), columns, sql)}"
    yield "END"


def _mixture(mixture: Mixture, columns: "dict[int, SqlColumn]", sql: Dialect) -> str:
    def factor(of: Factor) -> str:
        column = columns[of.attribute]
        missing = column.test(Condition(column.cells.column, missing=True))
        share, holds = _literal(of.share, sql), column.test(of.condition)
        return f"CASE WHEN {missing} THEN {share} WHEN {holds} THEN 1 ELSE 0 END"

    parts = [
        [*map(factor, piece.factors), *([f"(1 - {factor(piece.branches)})"] if piece.branches else [])]
        for piece in mixture.pieces
    ]

    def total(weights: Floats) -> str:
        terms = [[_literal(w, sql), *part] for w, part in zip(weights.tolist(), parts, strict=True) if w]
        if len(terms) > MAX_TERMS:
            raise UserError(
                "c45 sends a row with a gap down every branch, and this tree has too many for SQL; "
                "export it as Python, or grow it with `preset=auto`"
            )
        return "(" + ("\n    + ".join("\n      * ".join(term) for term in terms) or "0") + ")"

    scores = mixture.scores
    answers = [sql.string(each) if isinstance(each, str) else total(each) for each in mixture.answers]
    if len(answers) == 1:
        return answers[0]
    if len(answers) == 2:
        return f"CASE WHEN {total(scores[0] - scores[1])} >= -{TIE} THEN {answers[0]} ELSE {answers[1]} END"
    rounded = [f"ROUND({total(score)} * {1 / TIE:g})" for score in scores]
    choices = (f"WHEN {score} THEN {answer}" for score, answer in zip(rounded, answers, strict=True))
    return f"CASE {sql.greatest}({', '.join(rounded)}) {' '.join(choices)} END"


@dataclass(frozen=True)
class SqlColumn:
    """Reads one attribute as `predict` does, whichever type the database gave it."""

    cells: Cells
    sql: Dialect
    from_pandas: bool  # whether NULL may stand for a word such as `None`

    def test(self, condition: Condition) -> str:
        if self.cells.column.ordered:
            within = " AND ".join(f"{self._value} {sign} {self._bound(at)}" for sign, at in bounds(condition))
            if not condition.missing:
                return within or "1 = 0"
            return f"COALESCE({within}, 1 = 1)" if within else f"{self._value} IS NULL"
        texts = [*map(self.sql.string, self.cells.texts(condition, self.sql.lowered))]
        among = f"{self._word} = {texts[0]}" if len(texts) == 1 else f"{self._word} IN ({', '.join(texts)})"
        takes_null = condition.missing or (self.from_pandas and self.cells.is_null_in_pandas(condition))
        return f"COALESCE({among}, 1 = 1)" if takes_null else among

    @property
    def unreadable(self) -> str:
        """Whether `predict` might read the cell as a number or a date, where SQL cannot."""
        sql, text = self.sql, self._text
        tests = [
            f"{self._read} IS NULL",
            sql.has_one_of(text, "1-9") if self._dated else sql.may_be_number(text),
        ]
        edited = [sql.string(old) for old in self._edits if isinstance(old, str)]
        return " AND ".join(tests + [f"{sql.exact(text)} NOT IN ({', '.join(edited)})"] * bool(edited))

    def failure(self, numeric: bool) -> str:
        return self.sql.failure(f"whyso cannot read this {self.cells.column.name}: ", self._text, numeric)

    @property
    def _dated(self) -> bool:
        return self.cells.column.kind == "date"

    @cached_property
    def _name(self) -> str:
        return self.sql.name(self.cells.column.name)

    @cached_property
    def _text(self) -> str:
        return self.sql.trimmed(self._name)

    @cached_property
    def _word(self) -> str:
        sql, text = self.sql, self._text
        edits = [f"WHEN {sql.string(a)} THEN {sql.string(b)}" for a, b in self.cells.replaced.items()]
        if edits:
            text = f"CASE {sql.exact(text)} {' '.join(edits)} ELSE {text} END"
        return sql.exact(text if self.cells.column.exact_case else sql.lower(text))

    @cached_property
    def _read(self) -> str:
        sql = self.sql
        if self._dated:
            return sql.date(self._text)
        text = typed = sql.cast(self._name)
        for old, new in (symbols := respelling(self.cells.column.form)).items():
            text = f"REPLACE({text}, {sql.string(old)}, {sql.string(new)})"
        if not symbols:
            return sql.number(typed)
        return f"CASE WHEN {sql.is_text(self._name)} THEN {sql.number(text)} ELSE {sql.number(typed)} END"

    @cached_property
    def _edits(self) -> dict[str | float, float | None]:
        """Of numbers or dates: by value, which holds in a typed column too, or else by text."""
        value = self.cells.value
        return {
            old if (it := value(old)) is None else it: value(new) for old, new in self.cells.replaced.items()
        }

    @cached_property
    def _value(self) -> str:
        def is_cell(old: str | float) -> str:
            if isinstance(old, str):
                return f"{self.sql.exact(self._text)} = {self.sql.string(old)}"
            return f"{self._read} = {self._bound(old)}"

        edits = [
            f"WHEN {is_cell(old)} THEN {'NULL' if new is None else self._bound(new)}"
            for old, new in self._edits.items()
        ]
        return f"CASE {' '.join(edits)} ELSE {self._read} END" if edits else self._read

    def _bound(self, value: float) -> str:
        return self.sql.moment(show_date(value)) if self._dated else self.sql.real(value)


def _comment(text: str) -> str:
    """Users' text can neither end the comment nor, for a tool that splits scripts, the statement."""
    return "  /* " + "".join(c if c.isprintable() and c not in "*;'\"`\\" else " " for c in text) + " */"


def _literal(answer: Answer, sql: Dialect) -> str:
    if answer is None:
        return "NULL"
    if isinstance(answer, str):
        return sql.string(answer)
    return repr(answer) + "e0" * (isinstance(answer, float) and "e" not in repr(answer))  # not a decimal
