"""The `auto` model: one weight for each term and class, so that a prediction is a sum of its terms.

Naive Bayes and ridge regression each score the texts that they were not trained on. A softmax learns how
far to trust each, and since every step is linear, the whole folds back into a single table of weights.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from core.arrays import Floats, Ints, Mask
from core.progress import Progress, in_parallel
from core.scores import folds, shuffled
from core.text.calibration import Blend, fit_blend
from core.text.encoding import Encoded
from core.text.features import Matrix, Terms

ALPHA = 0.5  # added to naive Bayes's counts
PENALTY = 1.0  # on ridge's weights
RIDGE_STEPS = 25
RIDGE_CLASSES = 30  # unordered classes need a ridge each; with more, naive Bayes works alone
FOLDS = 5
LEAST_PAIR_USES = 2
LEAST_TO_CALIBRATE = 40  # texts
MOST_WEIGHTS = 10_000_000  # pairs give way, rarest first, to keep the table within this
CALIBRATION_CELLS = 500_000  # texts × classes: ample for the few numbers that the softmax learns


@dataclass(frozen=True, eq=False)
class Additive:
    terms: Terms
    base: Floats
    table: Floats  # [term, class]
    calibrated: bool

    def values(self, texts: Encoded) -> Matrix:
        return _presence(self.terms.counts(texts))

    def weights(self, columns: Ints) -> Floats:
        return self.table[columns].astype(float)


def fit_additive(
    words: Encoded, classes: Ints, prior: Floats, heights: Floats | None, progress: Progress
) -> Additive:
    """`heights` places the classes on a scale, if they have an order."""
    count = len(prior)
    heights = np.arange(2.0) if count == 2 else heights
    terms = Terms.of(words, LEAST_PAIR_USES, MOST_WEIGHTS // count - len(words.vocabulary))
    matrix = _presence(terms.counts(words))
    single = np.arange(len(terms))[:, None] < len(words.vocabulary)
    calibrated = len(classes) >= LEAST_TO_CALIBRATE
    fold_of = folds(classes, FOLDS) if calibrated else np.zeros(len(classes), int)
    wanted = np.zeros(len(classes), bool)
    wanted[shuffled(len(classes), 0)[: CALIBRATION_CELLS // count]] = True

    def learn(fold: int | None) -> tuple[Floats, Floats, Ints]:
        """With no fold, the weights from all texts. With one, its scores under weights from the others."""
        if fold is None:
            return *_weights(matrix, single, classes, count, heights, progress), classes
        held, training = fold_of == fold, matrix[fold_of != fold]
        own, shared = _weights(training, single, classes[~held], count, heights, progress)
        seen = np.bincount(training.indices, minlength=len(terms)) > 0
        values = _presence(matrix[held & wanted], seen)
        return np.stack([values @ each for each in own]), values @ shared, classes[held & wanted]

    parts, results = [None, *range(FOLDS if calibrated else 0)], []
    for result in in_parallel(learn, parts):
        results.append(result)
        progress.report("Training", len(results) / (len(parts) + 1))
    (own, shared, _), *scores = results
    blend = Blend(np.eye(len(own))[0], np.zeros((shared.shape[1], count)), np.log(prior))
    if calibrated:
        owns, shareds, actual = zip(*scores, strict=True)
        stacked = np.concatenate(owns, axis=1).astype(float), np.concatenate(shareds).astype(float)
        blend = fit_blend(*stacked, np.concatenate(actual), blend, progress)
    return Additive(terms, blend.base, blend.apply(own, shared), calibrated)


def _presence(counts: Matrix, known: Mask | None = None) -> Matrix:
    """1 / √(terms in the text) for each term in it: saying more, or again, does not shout louder."""
    present = np.ones(counts.nnz, bool) if known is None else known[counts.indices]
    sizes = np.diff(np.append(0, np.cumsum(present))[counts.indptr])
    values = np.repeat(1 / np.sqrt(np.maximum(sizes, 1), dtype=np.float32), np.diff(counts.indptr)) * present
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def _weights(
    matrix: Matrix, single: Mask, classes: Ints, count: int, heights: Floats | None, progress: Progress
) -> tuple[Floats, Floats]:
    """Weights that speak for one class each, [score, term, class], and for the scale, [term, score]."""
    progress.check()
    keys = matrix.indices.astype(np.int64) * count + np.repeat(classes, np.diff(matrix.indptr))
    counts = np.bincount(keys, minlength=matrix.shape[1] * count).reshape(-1, count).astype(np.float32)
    seen = counts.any(1, keepdims=True)
    bayes = _log_shares(counts, seen)
    bayes -= bayes.mean(1, keepdims=True)
    own = [bayes, bayes * single]  # so that words can be trusted more than pairs, or less
    if heights is None:
        if count <= RIDGE_CLASSES:
            ratios = _log_shares(counts, seen) - _log_shares(counts.sum(1, keepdims=True) - counts, seen)
            own.append(
                _ridge(matrix, ratios, (classes[:, None] == np.arange(count)) * np.float32(2), progress)
            )
        return np.stack(own), bayes[:, :0]
    level = ((heights - heights[classes].mean()) / (heights[classes].std() or 1)).astype(np.float32)
    ends = _log_shares(counts @ np.stack([level > 0, level <= 0], axis=1).astype(np.float32), seen)
    plain, target = seen.astype(np.float32), level[classes, None]
    # How high the rating is, from terms scaled by their naive Bayes ratios and from plain ones; and, on a
    # longer scale, how far it is from the middle.
    problems = [(ends[:, :1] - ends[:, 1:], target), (plain, target), (plain, target**2)][: min(count, 3)]
    return np.stack(own), np.hstack([_ridge(matrix, *each, progress) for each in problems])


def _log_shares(counts: Floats, seen: Mask) -> Floats:
    """log P(term | column), and 0 for a term that these texts lack."""
    totals = counts.sum(0, dtype=float) + ALPHA * max(int(seen.sum()), 1)
    shares: Floats = (np.log(counts + np.float32(ALPHA)) - np.log(totals).astype(np.float32)) * seen
    return shares


def _ridge(matrix: Matrix, scales: Floats, targets: Floats, progress: Progress) -> Floats:
    """Least squares on scaled terms, by conjugate gradients: a separate problem in each column."""
    squares = scales * scales
    residual = targets - targets.mean(0)
    dual, direction, size = np.zeros_like(residual), residual.copy(), (residual * residual).sum(0)
    for _ in range(RIDGE_STEPS):
        progress.check()
        # Centring both sides fits an intercept that is not penalised.
        image = matrix @ (squares * (matrix.T @ direction))
        image += PENALTY * direction - image.mean(0)
        step = size / ((direction * image).sum(0) + 1e-20)
        dual += step * direction
        residual -= step * image
        size, before = (residual * residual).sum(0), size
        direction = residual + size / (before + 1e-20) * direction
    weights: Floats = squares * (matrix.T @ dual)
    return weights
