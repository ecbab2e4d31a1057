"""Leaving the terms that only one text has, such as names and numbers, out of a model to be passed on."""

from dataclasses import replace

import numpy as np

from whyso.arrays import Mask, sorted_distinct
from whyso.errors import plural
from whyso.evaluation.splits import SplitKeys, SplitPlan
from whyso.progress import Progress
from whyso.text.additive import FOLDS, MIN_TO_CALIBRATE
from whyso.text.corpus import Corpus
from whyso.text.encoding import BREAK, EncodedTexts
from whyso.text.sentiment import SentimentModel, ratings_of, train, usable_rows

NEGLIGIBLE = 0.002  # of accuracy: less than another draw of the folds moves it
ENOUGH_TEXTS = 20_000  # held out, after which no further fold is tried


def for_saving(trained: SentimentModel, corpus: Corpus, progress: Progress) -> tuple[SentimentModel, str]:
    """The model without such terms, unless held-out texts show that it needs them; and what it holds."""
    rows = usable_rows(corpus)
    slim = _without_rare_terms(trained, corpus.words.select(rows))
    words, shared = (int(each.model.terms.known.sum()) for each in (trained, slim))
    cost = _accuracy_lost(trained, corpus, rows, progress)
    needed = cost is None or cost > NEGLIGIBLE
    holds = f"the model holds {plural(words if needed else shared, 'word')} of the texts"
    rare = f"the {words - shared:,} seen in one text only"
    if shared == words:
        holds += "; none is in one text only"
    elif cost is None:
        holds += f", even {rare}, since the texts are too few to tell whether it needs them"
    elif needed:
        holds += f", even {rare}, since leaving them out costs {100 * cost:.1f} points of accuracy"
    else:
        holds += f"; {rare} are left out, which costs no accuracy"
    return trained if needed else slim, holds


def _without_rare_terms(trained: SentimentModel, training: EncodedTexts) -> SentimentModel:
    """Copies count as one text. The other terms keep their weights."""
    counts = trained.model.terms.counts(training.select(training.copies == np.arange(len(training))))
    shared = np.bincount(counts.indices, minlength=counts.shape[1]) > 1
    shared[BREAK] = True
    return replace(trained, model=trained.model.keep(shared))


def _accuracy_lost(trained: SentimentModel, corpus: Corpus, usable: Mask, progress: Progress) -> float | None:
    """The accuracy lost on held-out texts, if there are enough to tell."""
    rows, codes = np.flatnonzero(usable), ratings_of(corpus).codes
    copies = corpus.words.copies[rows]
    if len(sorted_distinct(copies)) < MIN_TO_CALIBRATE:
        return None
    lost = scored = 0
    for held in SplitPlan(cv=FOLDS).test_masks(codes[rows], SplitKeys(copies)):
        test = corpus.mask(rows[held])
        training = usable & ~test
        classes = sorted_distinct(codes[training])
        if scored >= ENOUGH_TEXTS or len(classes) < 2:
            continue
        with progress.part("Weighing the rare words"):
            whole = train(corpus, trained.params, progress, training)
        slim = _without_rare_terms(whole, corpus.words.select(training))
        texts = corpus.words.select(test)
        right_whole, right_slim = (
            classes[it.probabilities(texts).argmax(1)] == codes[test] for it in (whole, slim)
        )
        lost += int(right_whole.sum() - right_slim.sum())
        scored += len(texts)
    return lost / scored
