"""Why a text gets its rating: all of one text's working, or the strongest terms of many."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from whyso.arrays import Floats, Ints
from whyso.text.bayes import Bayes
from whyso.text.calibration import softmax
from whyso.text.encoding import BREAK, EncodedTexts, number_in, repeat
from whyso.text.features import Matrix
from whyso.text.sentiment import SentimentModel
from whyso.text.words import Span, spans_of

STRONGEST = 4  # terms named for each of many texts


@dataclass(frozen=True)
class Evidence:
    term: str
    weight: float  # for `label` over `against`, in log odds; infinite or NaN if it rules one out
    pull: float  # towards the high end of the scale or, if there is none, towards `label`
    count: int
    likelihoods: tuple[float, ...] = ()  # for `bayes`, P(word | class)


@dataclass(frozen=True, eq=False)
class Prediction:
    trained: SentimentModel
    text: str
    probabilities: dict[str, float]
    label: str  # the likeliest
    against: str  # the second
    median: float | None
    base: float
    margin: float  # `base` plus the weights
    base_pull: float
    evidence: tuple[Evidence, ...]  # weightiest first
    words: tuple[tuple[Span, float | None], ...]  # each with its pull, or `None` if it is unseen
    note: str | None  # why the answer is the prior, if it is

    @property
    def lean(self) -> float:
        """How high or low the text is: `base_pull` plus the pulls."""
        return self.base_pull + (0 if self.note else sum(each.pull for each in self.evidence))

    @property
    def unseen(self) -> list[str]:
        return [*dict.fromkeys(span.word for span, pull in self.words if pull is None)]


def explain(trained: SentimentModel, text: str) -> Prediction:
    model, labels, spans = trained.model, trained.ratings.names, spans_of(text)
    vocabulary = model.terms.vocabulary
    tokens = np.array([*(number_in(vocabulary, span.word) for span in spans), BREAK], np.int32)
    encoded = EncodedTexts(vocabulary, tokens, np.array([len(tokens)]))
    values, counts = model.values(encoded), model.terms.counts(encoded).data.astype(int).tolist()
    columns = values.indices.tolist()
    weights = model.weights(values.indices) * values.data[:, None]
    base, logits, note = model.base, model.base + weights.sum(0), None
    if not columns or np.isneginf(logits).all():
        cause = "these words rule out every class" if columns else "no word here was seen in training"
        base = logits = np.log(trained.prior)
        note = f"{cause if spans else 'there are no words'}, so this is the prior"
    first, second = np.argsort(-logits, kind="stable")[:2].tolist()
    with np.errstate(invalid="ignore"):
        towards = np.zeros(len(columns)) if note else weights[:, first] - weights[:, second]
    pulls = _pulls(trained, values, np.array([[first, second]])).tolist()
    tables = model.likelihoods(values.indices).tolist() if isinstance(model, Bayes) else [()] * len(columns)
    terms = map(model.terms.spell, columns)
    evidence = map(Evidence, terms, towards.tolist(), pulls, counts, map(tuple, tables))
    shares = {
        model.terms.numbers(column): pull / count
        for column, pull, count in zip(columns, pulls, counts, strict=True)
    }
    probabilities, trend = softmax(logits), _trend(trained)
    median = trained.median(probabilities)
    return Prediction(
        trained=trained,
        text=text,
        probabilities=dict(zip(labels, probabilities.tolist(), strict=True)),
        label=labels[first],
        against=labels[second],
        median=None if median is None else float(median),
        base=float(base[first] - base[second]),
        margin=float(logits[first] - logits[second]),
        base_pull=float(base[first] - base[second] if trend is None else base @ trend),
        evidence=tuple(sorted(evidence, key=lambda each: -abs(each.weight))),
        words=tuple(zip(spans, _word_pulls(tokens.tolist(), shares), strict=True)),
        note=note,
    )


def strongest_terms(trained: SentimentModel, values: Matrix, probabilities: Floats) -> pl.Series:
    """For each text, the top of its ledger: `wonderful +1.20, tough -0.31`."""
    pulls = _pulls(trained, values, np.argsort(-probabilities, axis=1, kind="stable")[:, :2])
    places = _largest_in_rows(np.abs(pulls), values.indptr)
    found = places >= 0
    columns, inverse = np.unique(values.indices[places[found]], return_inverse=True)
    cents, which = np.unique(np.rint(pulls[places[found]] * 100), return_inverse=True)
    terms = pl.Series([*map(trained.model.terms.spell, columns.tolist())], dtype=pl.String)
    figures = pl.Series([f" {each / 100:+z.2f}" for each in cents.tolist()], dtype=pl.String)
    cells = pl.repeat(None, places.size, dtype=pl.String, eager=True)
    cells.scatter(np.flatnonzero(found), terms.gather(inverse) + figures.gather(which))
    return (
        cells.reshape(places.shape)
        .arr.join(", ")
        .replace("", "no known word, so this is the prior")
        .alias("why")
    )


def _largest_in_rows(sizes: Floats, edges: Ints) -> Ints:
    """[row, rank]: the places of each row's largest entries, and then -1. It overwrites `sizes`."""
    places, lengths = np.full((len(edges) - 1, STRONGEST), -1), np.diff(edges)
    filled = np.flatnonzero(lengths)
    for rank in range(STRONGEST if len(filled) else 0):
        tops = np.flatnonzero(sizes == repeat(np.maximum.reduceat(sizes, edges[filled]), lengths[filled]))
        best = tops[np.searchsorted(tops, edges[filled])]
        places[filled, rank] = np.where(sizes[best] >= 0, best, -1)
        sizes[best] = -1
    return places


def _trend(trained: SentimentModel) -> Floats | None:
    """Times a value for each class, this gives their least-squares line's rise from bottom to top."""
    if (heights := trained.ratings.heights) is None:
        return None
    centred = heights - trained.prior @ heights
    return np.asarray(trained.prior * centred / (trained.prior @ centred**2) * np.ptp(heights))


def _pulls(trained: SentimentModel, values: Matrix, leaders: Ints) -> Floats:
    """The pull of each entry of `values`. `leaders` has each text's likeliest two classes."""
    used = np.zeros(values.shape[1], bool)
    used[values.indices] = True
    weights, rows = trained.model.weights(np.flatnonzero(used)), (np.cumsum(used) - 1)[values.indices]
    # A class that a word rules out counts as e² less likely than its least likely other.
    finite = np.isfinite(weights)
    weights = np.where(finite, weights, np.where(finite, weights, 0).min(1, keepdims=True) - 2)
    if (trend := _trend(trained)) is not None:
        return np.asarray(np.einsum("tk,k->t", weights, trend)[rows] * values.data)
    first, second = (repeat(each, np.diff(values.indptr)) for each in leaders.T)
    return np.asarray((weights[rows, first] - weights[rows, second]) * values.data)


def _word_pulls(tokens: list[int], shares: dict[tuple[int, ...], float]) -> list[float | None]:
    """A word's own pull, and half that of each pair it stands in. `tokens` ends with a break."""
    halves = [shares.get(pair, 0) / 2 for pair in zip([BREAK, *tokens], tokens, strict=False)]
    own = [shares.get((token,)) for token in tokens[:-1]]
    return [None if pull is None else pull + halves[i] + halves[i + 1] for i, pull in enumerate(own)]
