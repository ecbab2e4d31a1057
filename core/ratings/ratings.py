"""A matrix with edits laid over it. An edit makes a new `Ratings` and copies none of the matrix."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from whyso.arrays import Floats, Ints, starts_of
from whyso.ratings.matrix import Matrix, Sparse, stored
from whyso.ratings.names import Names
from whyso.ratings.scale import Scale

MAX_REFITTED = 200_000  # ratings; up to here, `auto` also learns from other users' unsaved edits

Change = tuple[float | None, float | None]  # a cell's rating in the matrix, and now


@dataclass(frozen=True)
class RatingEdit:
    """Sets or clears a rating, by names, so that it holds for a file that someone else has changed.

    With only a user or only an item, it adds that.
    """

    user: str | None = None
    item: str | None = None
    rating: float | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8), compare=False)


@dataclass(frozen=True, eq=False)
class Ratings:
    matrix: Matrix
    users: Names
    items: Names
    changes: Mapping[tuple[int, int], Change]

    @classmethod
    def of(cls, matrix: Matrix, edits: Iterable[RatingEdit] = ()) -> "Ratings":
        return cls(matrix, matrix.users, matrix.items, {}).edited(*edits)

    def edited(self, *edits: RatingEdit) -> "Ratings":
        users, items, changes = self.users, self.items, dict(self.changes)
        for edit in edits:
            if edit.user is not None and edit.user not in users.index:
                users = users.plus(edit.user)
            if edit.item is not None and (item := items.place(edit.item)) is None:
                item, items = len(items), items.plus(edit.item)
            if edit.user is not None and edit.item is not None and item is not None:
                cell = users.index[edit.user], item
                changes[cell] = self.matrix.get(*cell), None if edit.rating is None else float(edit.rating)
                if changes[cell][0] == edit.rating:
                    del changes[cell]
        return Ratings(self.matrix, users, items, changes)

    def __len__(self) -> int:
        return len(self.matrix) + int(self._counted.sum())

    @property
    def scale(self) -> Scale:
        return self.matrix.scale

    @property
    def side(self) -> int:
        """The longer one."""
        return max(len(self.users), len(self.items))

    @property
    def density(self) -> float:
        return len(self) / max(len(self.users) * len(self.items), 1)

    @property
    def unsaved(self) -> int:
        """Cells that differ from the matrix, and users and items that it lacks."""
        added = len(self.users) + len(self.items) - len(self.matrix.users) - len(self.matrix.items)
        return len(self.changes) + added

    def get(self, user: int, item: int) -> float | None:
        change = self.changes.get((user, item))
        return change[1] if change else self.matrix.get(user, item)

    def of_user(self, user: int) -> tuple[Ints, Floats]:
        """The items that a user has rated, ascending, and the ratings."""
        users, items, _, new = self._changed
        return _overlaid(*stored(self.matrix.by_user, user), items[users == user], new[users == user])

    def of_users(self, users: Ints) -> Sparse:
        """A row for each."""
        if not self.unsaved or not len(users):
            return self.matrix.by_user[users]
        items, given = zip(*map(self.of_user, users.tolist()), strict=True)
        starts = starts_of(np.array([*map(len, items)])).astype(np.int32)
        return csr_array(
            (np.concatenate(given), np.concatenate(items), starts), (len(users), len(self.items))
        )

    def of_item(self, item: int) -> tuple[Ints, Floats]:
        """The users who have rated an item, ascending, and the ratings."""
        users, items, _, new = self._changed
        return _overlaid(*stored(self.matrix.by_item, item), users[items == item], new[items == item])

    @cached_property
    def counts(self) -> Ints:
        """How many have rated each item."""
        return self._per_item(np.diff(self.matrix.by_item.indptr), self._counted).astype(np.int64)

    @cached_property
    def sums(self) -> Floats:
        _, _, old, new = self._changed
        return self._per_item(self.matrix.sums, np.nan_to_num(new) - np.nan_to_num(old))

    def over_items(self, weights: Floats) -> Floats:
        """Each user's sum of shifted rating times weight, for each column of `weights`."""
        users, items, _, _ = self._changed
        sums = padded(self.matrix.shifted @ weights[: len(self.matrix.items)], len(self.users))
        np.add.at(sums, users, self._shifts[:, None] * weights[items])
        return sums

    def over_users(self, weights: Floats) -> Floats:
        """Each item's sum of shifted rating times weight, for each column of `weights`."""
        users, items, _, _ = self._changed
        sums = padded(self.matrix.shifted.T @ weights[: len(self.matrix.users)], len(self.items))
        np.add.at(sums, items, self._shifts[:, None] * weights[users])
        return sums

    def same_edits(self, other: "Ratings") -> bool:
        def edits(ratings: Ratings) -> object:
            added = (
                ratings.users.names[len(self.matrix.users) :],
                ratings.items.names[len(self.matrix.items) :],
            )
            return ratings.changes, added

        return edits(self) == edits(other)

    def training_for(self, user: int) -> "Ratings":
        """What `auto` is fitted on for a user, whose own edits need no new fit."""
        others = {cell: change for cell, change in self.changes.items() if cell[0] != user}
        if others and len(self.matrix) <= MAX_REFITTED:
            return replace(self, changes=others)
        return Ratings.of(self.matrix)

    @cached_property
    def flattened(self) -> Matrix:
        """One matrix with the edits in it."""
        if not self.unsaved:
            return self.matrix
        users, items, _, new = self._changed
        user, item, rating = self.matrix.triples()
        return Matrix.of(
            self.users,
            self.items,
            self.scale,
            np.append(user, users),
            np.append(item, items),
            np.append(rating, new),
        )

    @cached_property
    def _changed(self) -> tuple[Ints, Ints, Floats, Floats]:
        """The user, item, old and new rating of each change, with NaN for unrated."""
        cells = np.array([*self.changes], np.int32).reshape(-1, 2)
        values = np.array([*self.changes.values()], np.float64).reshape(-1, 2)
        return cells[:, 0], cells[:, 1], values[:, 0], values[:, 1]

    @cached_property
    def _shifts(self) -> Floats:
        old, new = np.nan_to_num(np.array(self._changed[2:]) - self.scale.midpoint)
        return np.asarray(new - old)

    @property
    def _counted(self) -> Floats:
        _, _, old, new = self._changed
        return np.asarray(np.isnan(old).astype(float) - np.isnan(new))

    def _per_item(self, saved: Floats | Ints, changes: Floats) -> Floats:
        totals = padded(saved.astype(np.float64), len(self.items))
        np.add.at(totals, self._changed[1], changes)
        return totals


def padded(values: Floats, length: int) -> Floats:
    """Cut to a length, or filled up to it with zeros."""
    if len(values) >= length:
        return values[:length]
    return np.concatenate([values, np.zeros((length - len(values), *values.shape[1:]))])


def _overlaid(places: Ints, values: Floats, changed: Ints, new: Floats) -> tuple[Ints, Floats]:
    if not len(changed):
        return places, values
    places, first = np.unique(np.concatenate([changed, places]), return_index=True)
    values = np.concatenate([new, values])[first]
    rated = ~np.isnan(values)
    return places[rated], values[rated]


def cell_of(ratings: Ratings, edit: RatingEdit) -> tuple[int | None, int | None]:
    user = None if edit.user is None else ratings.users.index.get(edit.user)
    return user, None if edit.item is None else ratings.items.place(edit.item)
