"""The columns of a table of ratings, and whether they make a long table or a grid.

A long table has a row for each rating. A grid has a row for each user and a column for each item.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from whyso.errors import UserError
from whyso.options import Options
from whyso.ratings.reading.column_names import COUNT, ITEM, NOT_AN_ITEM, RATING, TITLE, USER, named
from whyso.ratings.reading.column_sample import MAX_RATING, REPEATING, USUAL_MAX_RATING, ColumnSample
from whyso.reading.sheet import Sheet
from whyso.tables.scales import range_holding

SAMPLE_ROWS = 20_000  # enough to show which columns repeat
SAMPLE_COLUMNS = 24
MAX_BARE_COLUMNS = 4  # a user, an item, a rating and a time
MAX_LOG_COLUMNS = 5  # of a table that is taken for a log just because it names a user and an item
MAX_LONG_COLUMNS = 8  # a wider table is a grid, unless its names or its words show otherwise
MIN_ROWS_FOR_PAIRS = 50
COUNTED_ROWS = 12  # are checked to see whether a column counts the row's ratings


class Columns:
    """`names` leaves out the columns that are ignored, and empty ones with no name.

    `user`, `item`, `rating` and `count` are the columns that the options or their own names give those
    roles, or "". `roles.find_roles` settles the rest.
    """

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet, self.options, self.headless = sheet, options, sheet.headless
        self.head = sheet.blocks[0].load()[:SAMPLE_ROWS] if sheet.blocks else sheet.frame()
        self._samples: dict[str, ColumnSample] = {}
        empty = {name for name in sheet.unnamed if len(self.head) and not self.head[name].count()}
        unused = {*sheet.find_all(options.ignore), *empty}
        self.names = [name for name in sheet.names if name not in unused]
        user = options.user_column and sheet.find(options.user_column)
        item = options.item_column and sheet.find(options.item_column)
        if user and user == item:
            raise UserError("`user_column` and `item_column` must be two columns", {"item_column": None})
        free = [name for name in self.names if name not in (user, item)]
        self.user = user or named(USER, free)
        free = [name for name in free if name != self.user]
        self.item = item or named(ITEM, free) or named(TITLE, free)
        self.rating, self.count = named(RATING, free), named(COUNT, free)

    def sample(self, name: str) -> ColumnSample:
        if name not in self._samples:
            self._samples[name] = ColumnSample(self.head.get_column(name))
        return self._samples[name]

    def is_ticks(self, name: str) -> bool:
        """In a grid of likes, a cell may be an x or a yes."""
        return bool(self.options.implicit) and self.sample(name).is_ticks

    def is_long(self) -> bool:
        """In a grid each user has one row, and most other columns hold ratings."""
        names = self.names
        is_named_log = self.user and self.item and len(names) <= MAX_LOG_COLUMNS
        if self.options.item_column or (self.item and self.rating) or is_named_log:
            return True
        if len(names) < 2 or not len(self.head) or self.lacks_users():
            return False
        # A later column of small numbers holds ratings, even if its item is called "Player".
        has_named_users = bool(self.user) and (self.user == names[0] or not self.sample(self.user).is_small)
        users = self.user if has_named_users or (self.user and len(names) <= MAX_BARE_COLUMNS) else names[0]
        others = [self.sample(name) for name in names[:SAMPLE_COLUMNS] if name != users]
        not_ratings = [each for each in others if not (each.could_be_ratings or self.is_ticks(each.name))]
        if self.sample(users).repeats and (not_ratings or has_named_users or len(names) <= MAX_LONG_COLUMNS):
            return True
        rating_columns = len(others) - len(not_ratings)
        return self._is_mostly_keys(not_ratings, rating_columns) or self._starts_with_user_item_rating()

    def lacks_users(self) -> bool:
        """Whether this is a grid whose first column, like all the others, holds ratings."""
        names = self.names
        if self.user or self.item or self.rating or len(names) < 2:
            return False
        if self.count_column(names) == names[0]:
            return True
        first, second = self.sample(names[0]), self.sample(names[1])
        if not first.repeats or not all(self.sample(n).could_be_ratings for n in names[:SAMPLE_COLUMNS]):
            return False
        if len(names) > MAX_LONG_COLUMNS:
            return True
        # Were the first two columns users and items, a pair of them would seldom come twice.
        pairs_repeat = first.distinct_pairs(second) <= REPEATING * len(self.head)
        unlike_ids = pairs_repeat or first.cells.has_nulls() or not first.could_be_names
        return not self.headless and first.is_small and (unlike_ids or len(names) > MAX_BARE_COLUMNS)

    def is_aside(self, name: str, items: Sequence[str]) -> bool:
        """Whether a grid's column is an index or, like an age, lies mostly beyond the scale of the others."""
        if name in self.sheet.unnamed:
            return not self.headless and name == self.names[0]
        others = [self.sample(each).largest for each in items[:SAMPLE_COLUMNS] if each != name]
        if len(others) < 2 or not (usual := float(np.median(others))):
            return False
        numbers = self.sample(name).numbers
        beyond = numbers[numbers > max(range_holding(0, usual)[1], USUAL_MAX_RATING)]
        return 2 * len(beyond) > len(numbers) and len(np.unique(beyond)) > 2  # not just marks such as 99

    def count_column(self, names: Sequence[str]) -> str:
        """The first or the last of a grid's columns, if it counts each row's ratings, as Jester's does."""
        if len(names) <= USUAL_MAX_RATING:
            return ""
        ends = [end for end in (0, -1) if USUAL_MAX_RATING < self.sample(names[end]).largest < len(names)]
        if not ends:
            return ""
        rows = self.head[:COUNTED_ROWS].rows(named=True)
        cells = np.array([[row[name] or "" for row in rows] for name in names], object)
        ((commonest, _),) = Counter(cells.flat).most_common(1)  # it may mark unrated, as 99 does
        for end in ends:
            others = np.delete(cells, end, axis=0)
            for rated in (others != "", (others != "") & (others != commonest)):
                counts = rated.sum(axis=0).astype(str)
                if len(set(counts)) > 2 and (counts == cells[end]).mean() > 0.9:
                    return names[end]
        return ""

    def _is_mostly_keys(self, not_ratings: Sequence[ColumnSample], rating_columns: int) -> bool:
        """Whether the columns that cannot hold ratings look like those of a long table."""
        if not rating_columns:
            return bool(self.item) or len(not_ratings) == 1 or any(each.is_time for each in not_ratings)
        keys = [each for each in not_ratings if not each.is_time and not NOT_AN_ITEM.match(each.name)]
        if len(keys) > rating_columns - bool(self.rating or self.count):
            return True
        # Users and items both repeat, yet most of their pairs are distinct. A form's answers are not so.
        pairs = combinations([each for each in keys if each.repeats], 2)
        rows = len(self.head)
        return rows > MIN_ROWS_FOR_PAIRS and any(a.distinct_pairs(b) > rows / 2 for a, b in pairs)

    def _starts_with_user_item_rating(self) -> bool:
        """Whether the second column holds ids or titles, and the third ratings."""
        names = self.names
        if not 3 <= len(names) <= MAX_LONG_COLUMNS:
            return False
        second, third = self.sample(names[1]), self.sample(names[2])
        has_ids = not second.could_be_ratings and second.largest > MAX_RATING >= third.largest
        if self.rating == names[2] or has_ids:
            return True
        has_titles = not second.is_numeric and third.is_numeric and self.user != names[1]
        return has_titles and (len(names) == 3 or self.headless)
