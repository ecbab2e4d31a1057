"""A list of weighted terms, such as cities by population, searched by prefix."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import polars as pl

from whyso.arrays import Floats, Ints
from whyso.text.encoding import LAST_CHARACTER
from whyso.text.words import fold, typed


@dataclass(frozen=True, eq=False)
class TermList:
    terms: pl.Series  # heaviest first, then by code point
    weights: Floats
    keys: pl.Series  # the folded terms, by code point
    ranks: Ints  # each key's place in `terms`

    @classmethod
    def of(cls, terms: pl.Series, weights: Floats) -> "TermList":
        frame = pl.DataFrame({"term": terms, "weight": weights}).sort(
            "weight", "term", descending=[True, False]
        )
        keys = fold(frame["term"])
        order = keys.arg_sort()
        return cls(frame["term"], frame["weight"].to_numpy(), keys.gather(order), order.to_numpy())

    def starting(self, prefix: str, most: int) -> list[tuple[str, float]]:
        key = prefix.lstrip()
        key = (
            key.lower() if key.isascii() else fold(typed(key)).item()
        )  # Polars would cost more than the search
        ranks = self.ranks[bisect_left(self.keys, key) : bisect_left(self.keys, key + LAST_CHARACTER)]
        best = np.sort(np.partition(ranks, most)[:most] if 0 < most < len(ranks) else ranks)
        weights = [int(each) if each.is_integer() else each for each in self.weights[best].tolist()]
        return [(self.terms[rank], weight) for rank, weight in zip(best.tolist(), weights, strict=True)]
