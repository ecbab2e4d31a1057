"""Two layouts that are no table: `user,title,rating,title,rating…` on a line, and three lines a rating."""

import io
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import polars as pl

from whyso.errors import UserError
from whyso.ratings.reading.column_sample import MAX_RATING, REPEATING
from whyso.ratings.reading.listed import FENCE, HEAD_LINES
from whyso.reading.dialect import Dialect
from whyso.reading.sheet import LINE, Block, Sheet, strip_cells

NAMES = ("user", "item", "rating")
DELIMITERS = ",\t;|"
MAX_TITLE_LINES = 3  # above the first rating

Row = tuple[int, list[str]]  # a line's number and its cells
Rating = tuple[str, str, str, int]  # a user, an item, the rating and its line


def looks_paired(text: str, skip: int) -> bool:
    """Whether most lines are a user followed by pairs of a title and a rating."""
    rows = [cells for _, cells in islice(_rows(text, _find_delimiter(text, skip), skip), HEAD_LINES)]
    paired = [cells for cells in rows if _is_paired(cells)]
    with_several = [cells for cells in paired if len(cells) > 3]
    enough = max(2 * (len(rows) - MAX_TITLE_LINES) / 3, len(rows) / 2)
    if not with_several or len(paired) < enough:
        return False
    # A long table with a word and a number after the rating is paired too. Its rows are of one length,
    # and its items never turn up in the later column.
    first_titles = {cells[1] for cells in paired}
    later_titles = {title for cells in with_several for title in cells[3::2]}
    if len({len(cells) for cells in paired}) > 1 or first_titles & later_titles:
        return True
    # Everyone may also have rated the same titles in the same order. In a long table, users would repeat.
    users_repeat = len({cells[0] for cells in paired}) <= REPEATING * len(paired)
    return not users_repeat and (len(with_several[0]) > 5 or len(first_titles) == 1)


def starts_paired(text: str) -> bool:
    """Whether the first line holds pairs already, where a table would have its header."""
    return any(_is_paired(cells) for _, cells in islice(_rows(text, _find_delimiter(text, 0), 0), 1))


def read_pairs(text: str, name: str, skip: int) -> Sheet:
    rows = list(_rows(text, _find_delimiter(text, skip), skip))
    first_user = next((i for i, (_, cells) in enumerate(rows[: MAX_TITLE_LINES + 1]) if _is_paired(cells)), 0)
    # A faulty first line that has ratings in it is a user's, and must not be skipped as a title.
    first_user = next(
        (i for i, (_, cells) in enumerate(rows[:first_user]) if any(map(_is_rating, cells[2:]))), first_user
    )
    ratings: list[Rating] = []
    for line, (user, *cells) in rows[first_user:]:
        if len(cells) % 2 and any(map(_is_rating, cells[2::2])):
            raise UserError(f"{name}, line {line}: titles and ratings do not pair up; quote a title's commas")
        titles, given = cells[::2] or [""], [*cells[1::2], ""]
        ratings += [(user, title, rating, line) for title, rating in zip(titles, given, strict=False)]
    return _sheet(name, ratings)


def looks_three_lined(text: str, skip: int) -> bool:
    return _first_user(list(islice(_lines(text, skip), HEAD_LINES))) is not None


def read_three_lines(text: str, name: str, skip: int) -> Sheet:
    lines = list(_lines(text, skip))
    lines = lines[_first_user(lines[:HEAD_LINES]) or 0 :]
    triples = zip(lines[::3], lines[1::3], lines[2::3], strict=False)
    ratings = [(user, item, rating, line) for (_, user), (_, item), (line, rating) in triples]
    if len(lines) % 3:  # a line is missing, just before the first rating that is not a number
        line = next((line for *_, rating, line in ratings if not _is_rating(rating)), lines[-1][0])
        raise UserError(f"{name}, line {line}: a user, a title and a rating should follow each other here")
    return _sheet(name, ratings)


def _sheet(name: str, ratings: Sequence[Rating]) -> Sheet:
    frame = pl.DataFrame(ratings, {**dict.fromkeys(NAMES, pl.String), LINE: pl.Int64}, orient="row")
    return Sheet(name, NAMES, (Block.of(strip_cells(frame)),))


def _find_delimiter(text: str, skip: int) -> str:
    """The one that pairs up most of the first lines."""
    return max(
        DELIMITERS,
        key=lambda each: sum(_is_paired(cells) for _, cells in islice(_rows(text, each, skip), HEAD_LINES)),
    )


def _rows(text: str, delimiter: str, skip: int) -> Iterator[Row]:
    dialect = Dialect(delimiter)
    for number, line in _lines(text, skip):
        written, _ = dialect.row(f"{line}\n".encode(), 0)
        cells = [dialect.content(cell).decode().strip() for cell in written]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _lines(text: str, skip: int) -> Iterator[tuple[int, str]]:
    numbered = enumerate(map(str.strip, io.StringIO(text)), 1)
    return (
        (number, line) for number, line in numbered if line and number > skip and not FENCE.fullmatch(line)
    )


def _is_paired(cells: Sequence[str]) -> bool:
    titles, ratings = cells[1::2], cells[2::2]
    if len(titles) != len(ratings) or not titles or not all(titles) or not all(map(_is_rating, ratings)):
        return False
    return sum(map(_is_rating, titles)) <= len(titles) / 2  # a few titles, such as "21", are numbers


def _first_user(lines: Sequence[tuple[int, str]]) -> int | None:
    """Where lines start to go user, title, rating, if they do."""
    rated = [_is_rating(line) for _, line in lines]
    ends = [i for i in range(2, len(lines)) if rated[i] and not rated[i - 1]]
    steps = [after - before for before, after in pairwise(ends)]
    if not steps or steps.count(3) < len(steps) / 2:
        return None
    start = ends[0] - 2
    return start if start <= MAX_TITLE_LINES else None


def _is_rating(cell: str) -> bool:
    try:
        return cell == "?" or abs(float(cell.replace("−", "-").replace(",", "."))) <= MAX_RATING
    except ValueError:
        return False
