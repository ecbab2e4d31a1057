"""How each database reads a cell of any type as text, as a number or as a date.

Methods take and give SQL, unless they say otherwise.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing

from whyso.tables.dates import ISO
from whyso.trees.loaders import EXACT_DIGITS, PANDAS_AS_TEXT
from whyso.trees.synonyms import PLAIN_NUMBER

YEAR_FIRST = "^[1-9][0-9]{3}-"
ZONED = YEAR_FIRST + ".*:.*[-+Z]"


class Dialect:
    title: str
    as_text = "into columns of a text type"  # how to load a file so that no cell is changed
    guesses_truths = False  # whether its loader takes a column of `F` for false
    quote = '"'
    greatest = "GREATEST"
    end_of_subquery = ""
    reads_once = True  # whether a subquery in FROM may name the outer query's columns

    def subquery(self, readings: Mapping[str, str]) -> str:
        """A FROM clause of one row, which has each reading under its name."""
        columns = ",\n".join(f"  {reading} AS {name}" for name, reading in readings.items())
        return f"FROM (SELECT\n{columns}\n{self.end_of_subquery}) AS cells"

    def name(self, name: str) -> str:
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def string(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def real(self, value: float) -> str:
        """With no exponent a literal is a decimal, and a long one may become another double."""
        text = repr(value).removesuffix(".0")
        return f"{text}e0" if len(text) > EXACT_DIGITS and "e" not in text else text

    def moment(self, iso: str) -> str:
        return f"TIMESTAMP '{iso}'"

    def cast(self, cell: str) -> str:
        """As text. That gives a 32-bit 0.1 back as 0.1, which widening it would not."""
        return f"CAST({cell} AS TEXT)"

    def trimmed(self, cell: str) -> str:
        raise NotImplementedError

    def is_text(self, cell: str) -> str:
        raise NotImplementedError

    def unquoted(self, text: str) -> str:
        return f"TRIM(BOTH '''' FROM {text})"

    def exact(self, text: str) -> str:
        """To be compared character by character."""
        return text

    def among(self, text: str, words: Sequence[str]) -> str:
        """Whether `text` is one of some words, which are not SQL."""
        if len(words) == 1:
            return f"{text} = {self.string(words[0])}"
        return f"{text} IN ({', '.join(map(self.string, words))})" if words else "1 = 0"

    def among_lowered(self, text: str, words: Sequence[str]) -> str:
        """As `among`, for a `text` from `lower`, in which a database may have left capitals."""
        return self.among(text, words)

    def can_lower(self, word: str) -> bool:
        """Whether `lower` gives this word from all its spellings in capitals."""
        return True

    def lower(self, text: str, letters: str) -> str:
        """`letters` are all that the result will be compared with."""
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

    def has_part(self, text: str, patterns: Sequence[str]) -> str:
        """Whether any part of `text`, with `_` at both its ends, fits one of these patterns."""
        return self.matches(f"CONCAT('_', {text}, '_')", "|".join(patterns))

    def failure(self, message: str, text: str, is_date: bool) -> str:
        """Stops the query with the message and `text`. It has the type of a date, or else of a number."""
        raise NotImplementedError


class SQLite(Dialect):
    title = "SQLite"
    # A misspelled name in double quotes would be taken for a string. Other databases refuse backticks.
    quote = "`"
    greatest = "MAX"
    as_text = f"by .import, or by {PANDAS_AS_TEXT}"

    def real(self, value: float) -> str:
        """SQLite reads about one long decimal in 5,000 as the double below, but not with all 17 digits."""
        is_misread = round(value, 4) != value and _read_by_sqlite(value) < value
        return f"{value:.17g}" if is_misread else super().real(value)

    def moment(self, iso: str) -> str:
        return self.string(iso.rstrip("0") if "." in iso else iso if ":" in iso else f"{iso} 00:00:00")

    def cast(self, cell: str) -> str:
        return cell  # as text, a real would keep 15 digits

    def trimmed(self, cell: str) -> str:
        return f"TRIM({cell}, char(32, 9, 10, 13, 160))"

    def unquoted(self, text: str) -> str:
        return f"TRIM({text}, '''')"

    def is_text(self, cell: str) -> str:
        return f"typeof({cell}) = 'text'"

    def lowered(self, word: str) -> str:
        return _lowered_letter_for_letter(word)

    def can_lower(self, word: str) -> bool:
        return not _capitals_beyond_ascii(word)

    def among_lowered(self, text: str, words: Sequence[str]) -> str:
        """SQLite lowers ASCII alone, so a pattern allows both cases of any other letter."""
        plain = [word for word in words if self.can_lower(word)]
        tests = [self.among(text, plain)] if plain else []
        for word in words:
            if capitals := _capitals_beyond_ascii(word):
                classes = (
                    f"[{char}{capitals.get(char, '')}]" if char in capitals or char in "*?[" else char
                    for char in word
                )
                tests.append(f"{text} GLOB {self.string(''.join(classes))}")
        return " OR ".join(tests)

    def number(self, text: str) -> str:
        # Only a well-formed number equals its own cast, and 0 times infinity is NULL.
        return f"CASE WHEN {text} = CAST({text} AS NUMERIC) THEN {text} + 0.0 * {text} END"

    def date(self, text: str) -> str:
        """As text that sorts. SQLite's functions round to the millisecond, so the fraction stays apart."""
        whole = "substr(t, 1, 19) || ltrim(substr(t, 20), '.0123456789')"
        # The second try is for a zone of whole hours, as PostgreSQL prints it.
        seconds = f"COALESCE(datetime({whole}, '+0 days'),\n      datetime({whole} || ':00', '+0 days'))"
        fraction = "rtrim(substr(printf('%.15f', (substr(t, 20, 1) = '.') * substr(t, 20)), -16, 7), '.0')"
        is_a_day = "date(substr(t, 1, 10), '+0 days') = substr(t, 1, 10)"  # 30 February is none
        return f"(SELECT {seconds}\n      || {fraction}\n      FROM (SELECT {text} AS t) WHERE {is_a_day})"

    def has_part(self, text: str, patterns: Sequence[str]) -> str:
        globs = [f"*{each}*".replace(".*", "*") for each in patterns]
        tests = "\n      OR ".join(f"t GLOB {self.string(each)}" for each in globs)
        return f"(SELECT {tests}\n      FROM (SELECT '_' || {text} || '_' AS t))"

    def has_one_of(self, text: str, characters: str) -> str:
        return f"{text} GLOB {self.string(f'*[{characters}]*')}"

    def failure(self, message: str, text: str, is_date: bool) -> str:
        return f"json_extract('0', {self.string(message)} || {text})"  # it quotes a bad path


class DuckDB(Dialect):
    title = "DuckDB"
    as_text = "by read_csv(file, all_varchar = true)"
    guesses_truths = True

    def subquery(self, readings: Mapping[str, str]) -> str:
        """After `AS x`, DuckDB would take the `x` in a reading for the reading itself."""
        columns = ",\n".join(f"  {reading}" for reading in readings.values())
        return f"FROM (SELECT\n{columns}\n) AS cells({', '.join(readings)})"

    def trimmed(self, cell: str) -> str:
        return f"TRIM({self.cast(cell)}, E' \\t\\n\\r' || chr(160))"

    def is_text(self, cell: str) -> str:
        return f"typeof({cell}) = 'VARCHAR'"

    def number(self, text: str) -> str:
        value = f"TRY_CAST({text} AS DOUBLE)"
        return f"CASE WHEN isfinite({value}) AND NOT contains({text}, '_') THEN {value} END"  # it reads 1_0

    def matches(self, text: str, pattern: str) -> str:
        return f"regexp_matches({text}, {self.string(pattern)})"

    def failure(self, message: str, text: str, is_date: bool) -> str:
        return f"error(CONCAT({self.string(message)}, {text}))"


class PostgreSQL(Dialect):
    title = "PostgreSQL"
    end_of_subquery = "OFFSET 0"  # or the planner copies each reading into every rule

    def trimmed(self, cell: str) -> str:
        return f"BTRIM({self.cast(cell)}, E' \\t\\n\\r\\u00a0')"

    def is_text(self, cell: str) -> str:
        return f"pg_typeof({cell}) = ANY(CAST('{{text,varchar,bpchar}}' AS regtype[]))"

    def lower(self, text: str, letters: str) -> str:
        lowered = f'LOWER({text} COLLATE "C")'  # ASCII alone, but the same in every locale
        capitals = {
            big: small for small, big in _capitals_beyond_ascii(letters).items() if big.lower() == small
        }
        if not capitals:
            return lowered
        old, new = self.string("".join(capitals)), self.string("".join(capitals.values()))
        return f"TRANSLATE({lowered}, {old}, {new})"

    def lowered(self, word: str) -> str:
        return _lowered_letter_for_letter(word)

    def number(self, text: str) -> str:
        return f"CAST(SUBSTRING({text} FROM '^\\s*{PLAIN_NUMBER}\\s*$') AS float8)"

    def matches(self, text: str, pattern: str) -> str:
        return f"{text} ~ {self.string(pattern)}"

    def failure(self, message: str, text: str, is_date: bool) -> str:
        return f"CAST(CONCAT({self.string(message)}, {text}) AS {'timestamp' if is_date else 'float8'})"


class MySQL(Dialect):
    """MariaDB too, and in any `sql_mode`."""

    title = "MySQL"
    quote = "`"
    reads_once = False  # MariaDB does not allow it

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

    def failure(self, message: str, text: str, is_date: bool) -> str:
        # The error for an overflow quotes the expression.
        return f"CAST(EXP(710 + LENGTH(CONCAT({self.string(message)}, {text}))) AS SIGNED)"


def _read_by_sqlite(value: float) -> float:
    with closing(sqlite3.connect(":memory:")) as database:
        return float(database.execute(f"SELECT {value!r}").fetchone()[0])


def _lowered_letter_for_letter(word: str) -> str:
    """İ stays, since its small form is two characters."""
    return "".join(char.lower() if len(char.lower()) == 1 else char for char in word)


def _capitals_beyond_ascii(letters: str) -> dict[str, str]:
    """The capital of each small letter among these, if it is one character and not in ASCII."""
    pairs = ((char, char.upper()) for char in sorted(set(letters)))
    return {small: big for small, big in pairs if big != small and len(big) == 1 and not big.isascii()}


BY_NAME: dict[str, Dialect] = {
    "sqlite": SQLite(),
    "duckdb": DuckDB(),
    "postgres": PostgreSQL(),
    "mysql": MySQL(),
}
