"""The `auto` model: one weight for each term and class, so that a prediction is a sum of its terms.

Naive Bayes and ridge regression each score the texts that they were not trained on. A softmax learns how
far to trust each, and since every step is linear, the whole folds back into a single table of weights.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from whyso.arrays import Array, Floats, Ints, Mask, shuffled
from whyso.evaluation.splits import SplitKeys, SplitPlan
from whyso.limits import require_memory
from whyso.progress import Progress, in_parallel
from whyso.text.calibration import Calibrator, fit_calibrator
from whyso.text.encoding import EncodedTexts, repeat
from whyso.text.features import Matrix, TermIndex

ALPHA = 0.5  # added to naive Bayes's counts
PENALTY = 1.0  # on ridge's weights
RIDGE_STEPS = 25
RIDGE_CLASSES = 30  # unordered classes need a ridge each; with more, naive Bayes works alone
FOLDS = 5
BYTES_PER_WEIGHT = 80  # while training
MIN_PAIR_USES = 2
MIN_TO_CALIBRATE = 40  # different texts
MAX_WEIGHTS = 10_000_000  # the rarest pairs are dropped to keep the table within this
# Ample for the few numbers that the softmax learns, so a large corpus needs only one of its folds.
CALIBRATION_TEXTS, CALIBRATION_CELLS = 20_000, 4_000_000


@dataclass(frozen=True, eq=False)
class Additive:
    terms: TermIndex
    base: Floats
    table: Floats  # [term, class]
    calibrated: bool

    def values(self, texts: EncodedTexts) -> Matrix:
        return _presence(self.terms.counts(texts))

    def weights(self, columns: Ints) -> Floats:
        return self.table[columns].astype(float)

    def keep(self, columns: Mask) -> "Additive":
        return replace(self, terms=self.terms.keep(columns), table=self.table[columns])


def fit_additive(
    words: EncodedTexts, classes: Ints, prior: Floats, heights: Floats | None, progress: Progress
) -> Additive:
    """`heights` places the classes on a scale, if they have an order."""
    count = len(prior)
    heights = np.arange(2.0) if count == 2 else heights
    terms = TermIndex.of(words, MIN_PAIR_USES, MAX_WEIGHTS // count - len(words.vocabulary))
    require_memory(BYTES_PER_WEIGHT * len(terms) * count, f"training auto on {count:,} classes", len(classes))
    matrix = _presence(terms.counts(words))
    single = np.arange(len(terms))[:, None] < len(words.vocabulary)
    # Copies share a fold, and only one of them is scored there: the others would be no new evidence.
    enough, mixed = min(CALIBRATION_TEXTS, CALIBRATION_CELLS // count), shuffled(len(classes), 0)
    mixed = mixed[np.sort(np.unique(words.copies[mixed], return_index=True)[1])]
    calibrated = len(mixed) >= MIN_TO_CALIBRATE
    folds = SplitPlan(cv=FOLDS).test_masks(classes, SplitKeys(words.copies)) if calibrated else []
    used = min(math.ceil(FOLDS * enough / len(mixed)), FOLDS) if calibrated else 0

    def learn(fold: int | None) -> tuple[Floats, Floats, Ints]:
        """With no fold, the weights from all texts. With one, its scores under weights from the others."""
        if fold is None:
            return *_weights(matrix, single, classes, count, heights, progress), classes
        kept, held = np.flatnonzero(~folds[fold]), mixed[folds[fold][mixed]][: enough // used]
        training = matrix[kept]
        own, shared = _weights(training, single, classes[kept], count, heights, progress)
        values = _presence(matrix[held], training.T @ np.ones(len(kept), np.float32) > 0)
        return np.stack([values @ each for each in own]), values @ shared, classes[held]

    parts, results = [None, *range(used)], []
    for result in in_parallel(learn, parts):
        results.append(result)
        progress.report("Training", len(results) / (len(parts) + 1))
    (own, shared, _), *scores = results
    calibrator = Calibrator(np.eye(len(own))[0], np.zeros((shared.shape[1], count)), np.log(prior))
    if calibrated:
        owns, shareds, actual = zip(*scores, strict=True)
        stacked = np.concatenate(owns, axis=1).astype(float), np.concatenate(shareds).astype(float)
        calibrator = fit_calibrator(*stacked, np.concatenate(actual), calibrator, progress)
    return Additive(terms, calibrator.base, calibrator.apply(own, shared), calibrated)


def _presence(counts: Matrix, known: Mask | None = None) -> Matrix:
    """Binary term features with unit L2 norm, so that neither length nor repetition adds weight."""
    present = np.ones(counts.nnz, bool) if known is None else known[counts.indices]
    sizes = np.diff(np.append(0, np.cumsum(present))[counts.indptr])
    values = repeat(1 / np.sqrt(np.maximum(sizes, 1), dtype=np.float32), np.diff(counts.indptr)) * present
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def _weights(
    matrix: Matrix, single: Mask, classes: Ints, count: int, heights: Floats | None, progress: Progress
) -> tuple[Floats, Floats]:
    """Per-class weights, [score, term, class], and weights along the rating scale, [term, score]."""
    progress.check()
    # Scaled back up by √(terms in the text), a class's rows add up to how many texts have each term.
    sizes, rows = np.sqrt(np.diff(matrix.indptr), dtype=np.float32), np.arange(len(classes), dtype=np.int32)
    members = csr_array((sizes, (classes.astype(np.int32), rows)), shape=(count, len(classes)))
    counts = np.rint((members @ matrix).toarray().T, order="C")
    seen = np.asarray(counts.any(1, keepdims=True))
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
    ends = _log_shares(np.stack([counts[:, end].sum(1) for end in (level > 0, level <= 0)], axis=1), seen)
    plain, target = seen.astype(np.float32), level[classes, None]
    # How high the rating is, from terms scaled by their naive Bayes ratios and from plain ones; and, on a
    # longer scale, how far it is from the middle.
    problems = [(ends[:, :1] - ends[:, 1:], target), (plain, target), (plain, target**2)][: min(count, 3)]
    return np.stack(own), np.hstack([_ridge(matrix, *each, progress) for each in problems])


def _log_shares(counts: Floats, seen: Mask) -> Array:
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
