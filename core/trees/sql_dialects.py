"""How each database reads a cell of any type as text, as a number or as a date.

Methods take and give SQL, unless they say otherwise.
"""

import string

from whyso.tables.dates import ISO
from whyso.trees.code import FIGURE_CHARACTERS, PLAIN_NUMBER

ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
YEAR_FIRST = "^[1-9][0-9]{3}-"
ZONED = YEAR_FIRST + ".*:.*[-+Z]"


class Dialect:
    title: str
    quote = '"'
    truths = ("false", "true")  # cast to text
    greatest = "GREATEST"

    def name(self, name: str) -> str:
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def string(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def real(self, value: float) -> str:
        """With no exponent a literal is a decimal, and a long one may become another double."""
        text = repr(value).removesuffix(".0")
        return text + "e0" * (len(text) > 15 and "e" not in text)

    def moment(self, iso: str) -> str:
        return f"TIMESTAMP '{iso}'"

    def cast(self, cell: str) -> str:
        """As text. That gives a 32-bit 0.1 back as 0.1, which widening it would not."""
        return f"CAST({cell} AS TEXT)"

    def trimmed(self, cell: str) -> str:
        raise NotImplementedError

    def is_text(self, cell: str) -> str:
        raise NotImplementedError

    def exact(self, text: str) -> str:
        """To be compared character by character."""
        return text

    def lower(self, text: str) -> str:
        return f"LOWER({text})"

    def lowered(self, word: str) -> str:
        """What `lower` makes of a word. A database maps one character at a time."""
        return "".join(char.lower()[0] for char in word)

    def number(self, text: str) -> str:
        """NULL unless it is a plain, finite number."""
        raise NotImplementedError

    def date(self, text: str) -> str:
        """In UTC; NULL unless it is in ISO 8601."""
        return (
            f"CASE WHEN {self.matches(text, ZONED)} THEN CAST({text} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' "
            f"WHEN {self.matches(text, YEAR_FIRST)} THEN CAST({text} AS TIMESTAMP) END"
        )

    def matches(self, text: str, pattern: str) -> str:
        raise NotImplementedError

    def has_one_of(self, text: str, characters: str) -> str:
        return self.matches(text, f"[{characters}]")

    def may_be_number(self, text: str) -> str:
        return f"{self.has_one_of(text, '0-9')} AND NOT {self.has_one_of(text, f'^{FIGURE_CHARACTERS}')}"

    def failure(self, message: str, text: str, numeric: bool) -> str:
        """Stops the query with the message and `text`. Its type fits a result that is `numeric`, or text."""
        raise NotImplementedError


class SQLite(Dialect):
    title = "SQLite"
    quote = (
        "`"  # a misspelled name in double quotes would be taken for a string; other databases refuse these
    )
    truths = ("0", "1")
    greatest = "MAX"

    def moment(self, iso: str) -> str:
        return f"julianday('{iso}')"

    def cast(self, cell: str) -> str:
        return cell  # as text, a real would keep 15 digits

    def trimmed(self, cell: str) -> str:
        return f"TRIM({cell}, char(32, 9, 10, 13, 160))"

    def is_text(self, cell: str) -> str:
        return f"typeof({cell}) = 'text'"

    def lowered(self, word: str) -> str:
        return word.translate(ASCII_LOWER)

    def number(self, text: str) -> str:
        # Only a well-formed number equals its own cast, and 0 times infinity is NULL.
        return f"CASE WHEN {text} = CAST({text} AS NUMERIC) THEN {text} + 0.0 * {text} END"

    def date(self, text: str) -> str:
        # The second try is for a zone of whole hours, as PostgreSQL prints it.
        return (
            f"CASE WHEN {text} GLOB '????-*' THEN COALESCE(julianday({text}), julianday({text} || ':00')) END"
        )

    def has_one_of(self, text: str, characters: str) -> str:
        return f"{text} GLOB {self.string(f'*[{characters}]*')}"

    def failure(self, message: str, text: str, numeric: bool) -> str:
        return f"json_extract('0', {self.string(message)} || {text})"  # it quotes a bad path


class DuckDB(Dialect):
    title = "DuckDB"

    def trimmed(self, cell: str) -> str:
        return f"TRIM({self.cast(cell)}, E' \\t\\n\\r' || chr(160))"

    def is_text(self, cell: str) -> str:
        return f"typeof({cell}) = 'VARCHAR'"

    def number(self, text: str) -> str:
        return f"CASE WHEN isfinite(TRY_CAST({text} AS DOUBLE)) THEN TRY_CAST({text} AS DOUBLE) END"

    def matches(self, text: str, pattern: str) -> str:
        return f"regexp_matches({text}, {self.string(pattern)})"

    def failure(self, message: str, text: str, numeric: bool) -> str:
        return f"error(CONCAT({self.string(message)}, {text}))"


class PostgreSQL(Dialect):
    title = "PostgreSQL"

    def trimmed(self, cell: str) -> str:
        return f"BTRIM({self.cast(cell)}, E' \\t\\n\\r\\u00a0')"

    def is_text(self, cell: str) -> str:
        return f"pg_typeof({cell}) = ANY(CAST('{{text,varchar,bpchar}}' AS regtype[]))"

    def lower(self, text: str) -> str:
        return f'LOWER({text} COLLATE "C")'  # the same in every locale

    def lowered(self, word: str) -> str:
        return word.translate(ASCII_LOWER)

    def number(self, text: str) -> str:
        return f"CAST(SUBSTRING({text} FROM '^\\s*{PLAIN_NUMBER}\\s*$') AS float8)"

    def matches(self, text: str, pattern: str) -> str:
        return f"{text} ~ {self.string(pattern)}"

    def failure(self, message: str, text: str, numeric: bool) -> str:
        failing = f"CAST(CONCAT({self.string(message)}, {text}) AS int)"
        return failing if numeric else self.cast(failing)


class MySQL(Dialect):
    """MariaDB too, and in any `sql_mode`."""

    title = "MySQL"
    quote = "`"
    truths = ("0", "1")

    def string(self, text: str) -> str:
        if "\\" in text:  # an escape or not, by the mode
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return "_utf8mb4" * (not text.isascii()) + super().string(text)

    def moment(self, iso: str) -> str:
        return f"CAST('{iso}' AS DATETIME(6))"

    def cast(self, cell: str) -> str:
        return f"CONVERT({cell} USING utf8mb4)"

    def trimmed(self, cell: str) -> str:
        return f"REGEXP_REPLACE({self.cast(cell)}, '^[[:space:]]+|[[:space:]]+$', '')"

    def is_text(self, cell: str) -> str:
        return f"CHARSET({cell}) <> 'binary'"

    def exact(self, text: str) -> str:
        return f"CAST({text} AS BINARY)"

    def number(self, text: str) -> str:
        plain = self.matches(text, f"^[[:space:]]*{PLAIN_NUMBER}[[:space:]]*$")
        return f"CASE WHEN {plain} THEN CAST({text} AS DOUBLE) END"

    def date(self, text: str) -> str:
        local = f"CAST(REGEXP_SUBSTR({text}, '^.{{10}}[T 0-9:.]*') AS DATETIME(6))"
        zone = f"REPLACE(REGEXP_SUBSTR(CONCAT(SUBSTRING({text}, 17), '+00'), '[-+][0-9:]+'), '+', '')"
        utc = f"{local} - INTERVAL TIME_TO_SEC(CONCAT({zone}, ':00')) SECOND"
        return f"CASE WHEN {self.matches(text, f'^{ISO}$')} THEN {utc} END"

    def matches(self, text: str, pattern: str) -> str:
        return f"({text} REGEXP {self.string(f'(?-i){pattern}')})"

    def failure(self, message: str, text: str, numeric: bool) -> str:
        # The error for an overflow quotes the expression.
        return f"CAST(EXP(710 + LENGTH(CONCAT({self.string(message)}, {text}))) AS SIGNED)"


BY_NAME: dict[str, Dialect] = {
    "sqlite": SQLite(),
    "duckdb": DuckDB(),
    "postgres": PostgreSQL(),
    "mysql": MySQL(),
}
