"""Training a model of ratings, and predictions that show their working."""

from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.tables.dataset import MAX_CLASSES
from whyso.text.additive import MIN_TO_CALIBRATE, Additive, fit_additive
from whyso.text.bayes import Bayes, fit_bayes
from whyso.text.calibration import softmax
from whyso.text.corpus import Corpus
from whyso.text.encoding import EncodedTexts
from whyso.text.labels import Labels
from whyso.text.methods import TextParams
from whyso.text.words import Span, spans_of

BLOCK_CELLS = 1 << 23  # tokens × classes scored at once


@dataclass(frozen=True, eq=False)
class SentimentModel:
    corpus: Corpus
    method: TextParams
    model: Bayes | Additive
    classes: Ints  # those of the corpus's ratings that occur in training
    prior: Floats

    @property
    def ratings(self) -> Labels:
        return ratings_of(self.corpus)

    @property
    def labels(self) -> list[str]:
        return [self.ratings.names[each] for each in self.classes]

    @property
    def notes(self) -> list[str]:
        rough = isinstance(self.model, Additive) and not self.model.calibrated
        return [f"with under {MIN_TO_CALIBRATE} rated texts, the probabilities are not calibrated"] * rough

    def probabilities(self, texts: EncodedTexts) -> Floats:
        """[text, class]."""
        values = self.model.values(texts.numbered_as(self.model.terms.words))
        logits = np.tile(np.log(self.prior), (len(texts), 1))
        logits[np.diff(values.indptr) > 0] = self.model.base
        step = BLOCK_CELLS // len(self.prior)
        for start in range(0, values.shape[1], step):
            columns = np.arange(start, min(start + step, values.shape[1]))
            logits += (values[:, columns] if step < values.shape[1] else values) @ self.model.weights(columns)
        logits[np.isneginf(logits).all(1)] = np.log(self.prior)
        return softmax(logits)

    def expected(self, probabilities: Floats) -> Floats | None:
        """The median rating, which is off by least on average."""
        if self.ratings.numbers is None:
            return None
        middle = (probabilities.cumsum(-1) >= 0.5 - 1e-12).argmax(-1)
        return np.asarray(self.ratings.numbers[self.classes[middle]])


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
    label: str
    against: str
    expected: float | None
    base: float
    margin: float  # `base` plus the weights
    evidence: tuple[Evidence, ...]  # weightiest first
    words: tuple[tuple[Span, float | None], ...]  # each with its pull, or `None` if it is unseen
    note: str | None  # why the answer is the prior, if it is

    @property
    def unseen(self) -> list[str]:
        return [*dict.fromkeys(span.word for span, pull in self.words if pull is None)]


def ratings_of(corpus: Corpus) -> Labels:
    if corpus.ratings is None:
        hint = "name the column with `target`" if corpus.columns else "give a file a class, as LABEL=FILE"
        raise UserError(f"{corpus.name}: there are no ratings or labels to learn from; {hint}")
    return corpus.ratings


def train(
    corpus: Corpus, method: TextParams, progress: Progress | None = None, rows: Mask | None = None
) -> SentimentModel:
    """On the rated texts, or those of them in `rows`."""
    progress, ratings = progress or Progress(), ratings_of(corpus)
    rows = (ratings.codes >= 0) if rows is None else rows & (ratings.codes >= 0)
    present, classes, sizes = np.unique(ratings.codes[rows], return_inverse=True, return_counts=True)
    if len(present) < 2:
        only = f"every text to learn from has the {ratings.column} '{ratings.names[present[0]]}'"
        raise UserError(f"{corpus.name}: {only}; a model needs two classes to tell apart")
    if len(present) > MAX_CLASSES:
        cut = f"{ratings.column}>{ratings.names[len(ratings.names) // 2]}"
        fault = f"'{ratings.column}' has {len(present):,} values, and the limit is {MAX_CLASSES:,} classes"
        raise UserError(f"{corpus.name}: {fault}; cut it with `target='{cut}'`", {"target": cut})
    words, prior = corpus.words if rows.all() else corpus.words.select(rows), sizes / sizes.sum()
    progress.report("Training")
    if method.smoothing:
        return SentimentModel(
            corpus, method, fit_bayes(words, classes, prior, method.smoothing), present, prior
        )
    heights = None if ratings.heights is None else ratings.heights[present]
    return SentimentModel(
        corpus, method, fit_additive(words, classes, prior, heights, progress), present, prior
    )


def explain(trained: SentimentModel, text: str) -> Prediction:
    model, labels, spans = trained.model, trained.labels, spans_of(text)
    training = model.terms.words
    tokens = np.array([*(training.number(span.word) for span in spans), 0], np.int32)
    encoded = EncodedTexts(training.vocabulary, tokens, np.array([len(tokens)]))
    values, counts = model.values(encoded), model.terms.counts(encoded).data.astype(int).tolist()
    columns = values.indices
    weights = model.weights(columns) * values.data[:, None]
    base, logits, note = model.base, model.base + weights.sum(0), None
    if not len(columns) or np.isneginf(logits).all():
        cause = "these words rule out every class" if len(columns) else "no word here was seen in training"
        base = logits = np.log(trained.prior)
        note = f"{cause if spans else 'there are no words'}, so this is the prior"
    first, second = np.argsort(-logits, kind="stable")[:2].tolist()
    with np.errstate(invalid="ignore"):
        towards = np.zeros(len(columns)) if note else weights[:, first] - weights[:, second]
    pulls = _pulls(trained, weights, first, second).tolist()
    phrases = [model.terms.numbers(column) for column in columns.tolist()]
    tables = model.likelihoods(columns).tolist() if isinstance(model, Bayes) else [()] * len(columns)
    evidence = [
        Evidence(training.spell(phrase), weight, pull, count, tuple(table))
        for phrase, weight, pull, count, table in zip(
            phrases, towards.tolist(), pulls, counts, tables, strict=True
        )
    ]
    shares = {phrase: pull / count for phrase, pull, count in zip(phrases, pulls, counts, strict=True)}
    probabilities = softmax(logits)
    expected = trained.expected(probabilities)
    return Prediction(
        trained=trained,
        text=text,
        probabilities=dict(zip(labels, probabilities.tolist(), strict=True)),
        label=labels[first],
        against=labels[second],
        expected=None if expected is None else float(expected),
        base=float(base[first] - base[second]),
        margin=float(logits[first] - logits[second]),
        evidence=tuple(sorted(evidence, key=lambda each: -abs(each.weight))),
        words=tuple(zip(spans, _word_pulls(tokens.tolist(), shares), strict=True)),
        note=note,
    )


def _pulls(trained: SentimentModel, weights: Floats, first: int, second: int) -> Floats:
    """How far each term moves the log odds of the top class over the bottom one, along its trend."""
    # A class that a word rules out counts as e² less likely than its least likely other.
    finite = np.isfinite(weights)
    weights = np.where(finite, weights, np.where(finite, weights, 0).min(1, keepdims=True) - 2)
    if trained.ratings.heights is None:
        return weights[:, first] - weights[:, second]
    heights = trained.ratings.heights[trained.classes]
    centred = heights - trained.prior @ heights
    return np.asarray(weights @ (trained.prior * centred) / (trained.prior @ centred**2) * np.ptp(heights))


def _word_pulls(tokens: list[int], shares: dict[tuple[int, ...], float]) -> list[float | None]:
    """A word's own pull, and half that of each pair it stands in. `tokens` ends with a break."""
    halves = [shares.get(pair, 0) / 2 for pair in zip([0, *tokens], tokens, strict=False)]
    own = [shares.get((token,)) for token in tokens[:-1]]
    return [None if pull is None else pull + halves[i] + halves[i + 1] for i, pull in enumerate(own)]
