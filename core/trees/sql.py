"""A tree as one SQL expression: a flat `CASE` of rules, over a subquery that reads each cell once."""

from collections.abc import Iterator

from whyso.arrays import Floats
from whyso.errors import UserError
from whyso.trees.conditions import Condition, describe
from whyso.trees.decision_list import Answer, decision_list, needs_mixture
from whyso.trees.export_cells import Cells
from whyso.trees.loaders import loading_advice, lost_in_pandas
from whyso.trees.mixture import TIE, Factor, Mixture
from whyso.trees.model import Model
from whyso.trees.sql_columns import OrderedColumn, SqlColumn, sql_column
from whyso.trees.sql_dialects import BY_NAME, Dialect
from whyso.trees.tree import Tree

MAX_TERMS = 300  # of one sum: databases limit the depth of an expression
LINE_LENGTH = 100  # a longer rule has a line for each test
Columns = dict[int, SqlColumn]  # by attribute


def sql_lines(model: Model, returns: str, dialect: str | None) -> Iterator[str]:
    tree, sql, attributes = model.tree, BY_NAME[dialect or "sqlite"], Cells.of(model)
    _require_exact(tree, attributes, dialect)
    columns = {each: sql_column(cells, sql) for each, cells in attributes.items()}
    yield _comment(f"Predicts {model.target} in {sql.title}. It goes between SELECT and FROM.")
    yield from map(_comment, loading_advice(tree, attributes, sql.as_text))
    for cells in attributes.values():
        if not cells.column.regular:
            yield _comment(f"But {cells.column.name} must have a date type, since it is not in ISO 8601.")
    if sql.reads_once and columns:
        yield "(SELECT CASE"
        yield from _rule_lines(tree, returns, columns, sql)
        yield "END"
        yield _comment("Each cell is read as whyso reads it. A figure that would be misread stops the query.")
        yield sql.subquery({column.name: column.reading for column in columns.values()}) + ")"
        return
    yield "CASE"
    for column in columns.values():
        if isinstance(column, OrderedColumn):
            yield "  " + _comment(f"stop at any {column.cells.column.name} that would be misread")
            yield f"  WHEN {column.unreadable}\n    THEN {column.failure}"
    yield from _rule_lines(tree, returns, columns, sql)
    yield "END"


def _require_exact(tree: Tree, attributes: dict[int, Cells], dialect: str | None) -> None:
    """Whoever names a dialect knows how their table was loaded, so less is refused."""
    for cells in attributes.values():
        if cells.column.regular:
            continue
        if not cells.is_date:
            raise cells.refusal()
        if not dialect:  # with one, a typed column is right, and such text fails loudly
            raise cells.refusal(", or name your `dialect` if the column has a date type there")
    if not dialect and (cause := lost_in_pandas(tree, attributes)):
        raise UserError(
            f"{cause}; make them one with `missing` or `map`, "
            "or name your `dialect` if your table keeps them apart"
        )


def _rule_lines(tree: Tree, returns: str, columns: Columns, sql: Dialect) -> Iterator[str]:
    for path, answer in decision_list(tree, returns):
        result = _literal(answer, sql)
        if not path:
            yield f"  ELSE {result}" if len(tree) > 1 else f"  WHEN 1 = 1 THEN {result}"
            continue
        if not sql.reads_once:  # its tests are too long to read
            yield "  " + _comment(describe(path))
        tests = [columns[each].test(condition) for each, condition in path.items()]
        rule = f"  WHEN {' AND '.join(tests)} THEN {result}"
        yield rule if len(rule) <= LINE_LENGTH else "  WHEN " + "\n    AND ".join(tests) + f" THEN {result}"
    if needs_mixture(tree, returns):
        yield "  " + _comment("a row with a gap goes down every branch")
        yield f"  ELSE {_mixture(Mixture.of(tree, returns), columns, sql)}"


def _mixture(mixture: Mixture, columns: Columns, sql: Dialect) -> str:
    def factor(of: Factor) -> str:
        column = columns[of.attribute]
        missing = column.test(Condition(column.cells.column, missing=True))
        share, holds = _literal(of.share, sql), column.test(of.condition)
        return f"CASE WHEN {missing} THEN {share} WHEN {holds} THEN 1 ELSE 0 END"

    products = mixture.products(factor)

    def total(weights: Floats) -> str:
        weighted = zip(weights.tolist(), products, strict=True)
        terms = [
            "\n      * ".join([_literal(weight, sql), *factors]) for weight, factors in weighted if weight
        ]
        if len(terms) > MAX_TERMS:
            raise UserError(
                "c45 sends a row with a gap down every branch, and this tree has too many for SQL; "
                "export it as Python, or grow it with `preset=auto`"
            )
        return "(" + ("\n    + ".join(terms) or "0") + ")"

    scores = mixture.scores
    answers = [sql.string(each) if isinstance(each, str) else total(each) for each in mixture.answers]
    if len(answers) == 1:
        return answers[0]
    if len(answers) == 2:
        return f"CASE WHEN {total(scores[0] - scores[1])} >= -{TIE} THEN {answers[0]} ELSE {answers[1]} END"
    rounded = [f"ROUND({total(score)} * {1 / TIE:g})" for score in scores]
    choices = (f"WHEN {score} THEN {answer}" for score, answer in zip(rounded, answers, strict=True))
    return f"CASE {sql.greatest}({', '.join(rounded)}) {' '.join(choices)} END"


def _comment(text: str) -> str:
    """Users' text can neither end the comment nor, for a tool that splits scripts, the statement."""
    return "/* " + "".join(c if c.isprintable() and c not in "*;'\"`\\" else " " for c in text) + " */"


def _literal(answer: Answer, sql: Dialect) -> str:
    if answer is None:
        return "NULL"
    if isinstance(answer, str):
        return sql.string(answer)
    text = repr(answer)
    is_decimal = isinstance(answer, float) and "e" not in text  # only an exponent makes a literal a double
    return f"{text}e0" if is_decimal else text
