"""How well a model of ratings does on texts that it was not trained on."""

from dataclasses import dataclass, field, replace

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.errors import UserError, listing, plural
from whyso.evaluation.measures import Score, mean_absolute_error, wilson
from whyso.evaluation.splits import SplitKeys, SplitPlan, joined_groups
from whyso.evaluation.validation import Predictions, cross_validate
from whyso.progress import Progress
from whyso.text.corpus import Corpus
from whyso.text.explanation import strongest_terms
from whyso.text.labels import Labels
from whyso.text.methods import TextParams
from whyso.text.plain import LABEL_PREFIX
from whyso.text.sentiment import SentimentModel, ratings_of, train, usable_rows


@dataclass(frozen=True)
class Mistake:
    text: str
    actual: str
    predicted: str
    probability: float  # of `predicted`
    why: str  # the strongest terms, in the model that did not see the text
    gravity: float  # how far the probabilities lie from the truth: along the scale, or else in all


@dataclass(frozen=True, eq=False)
class ScoreWithCopies(Score):
    """Copies are right or wrong together, so they narrow the interval less than other rows would."""

    copies: Ints = field(kw_only=True)  # a number for each row, which its copies share

    @property
    def interval(self) -> tuple[float, float]:
        sizes = np.bincount(self.copies)
        effective = self.rows**2 / float((sizes**2).sum())  # Kish's effective sample size
        return wilson(self.accuracy * effective, effective)


@dataclass(frozen=True, eq=False)
class TextScore:
    title: str
    method: TextParams
    score: Score
    mae: float | None  # of the median rating
    baseline_mae: float | None  # of always guessing the middle rating of all
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # what flatters the score
    mistakes: tuple[Mistake, ...] = ()  # worst first, if they were asked for


def score_test(
    trained: SentimentModel, corpus: Corpus, test: Corpus, progress: Progress, *, mistakes: bool = False
) -> TextScore:
    """`corpus` is what the model was trained on."""
    if test.ratings is None:
        raise UserError(f"{test.name}: there are no ratings or labels in it to score against")
    known = trained.ratings.names
    places, new = match_labels(test.ratings, trained.ratings)
    if len(new) == len(places):
        sets = f"its labels are {listing(new)}, but training has {listing(known)}"
        raise UserError(f"{test.name}: {sets}; match them with `map='OLD=NEW'`")
    progress.report("Scoring")
    rows = usable_rows(test)
    words = test.words.select(rows)
    probabilities, codes = trained.probabilities(words), test.ratings.codes[rows]
    actual, predicted = places[codes], probabilities.argmax(1)
    learned = corpus.words.hashes[usable_rows(corpus)]
    copied = np.isin(words.numbered_as(corpus.words.vocabulary).hashes, learned)
    return TextScore(
        f"On {test.name}",
        trained.method,
        ScoreWithCopies((*known, *new), actual, predicted, tuple(new), copies=words.copies),
        *_errors(test.ratings, codes, trained.median(probabilities)),
        notes=_wordless(test),
        warnings=_copies_warning(copied, actual == predicted),
        mistakes=_worst_first(_mistakes(trained, test, rows, places) if mistakes else []),
    )


def score_splits(
    corpus: Corpus, method: TextParams, plan: SplitPlan, progress: Progress, *, mistakes: bool = False
) -> TextScore:
    """Copies of a text stay on one side."""
    ratings, rows = ratings_of(corpus), np.flatnonzero(usable_rows(corpus))
    wrong: list[Mistake] = []

    def mask(rows: Ints) -> Mask:
        return np.bincount(rows, minlength=len(corpus)) > 0

    def learner(training: Ints, test: Ints, progress: Progress) -> Predictions:
        classes = np.unique(ratings.codes[training])
        if len(classes) == 1 and np.ptp(ratings.codes[rows]):  # all of the others are held out
            only = np.full(len(test), classes[0])
            return Predictions(test, only, None if ratings.numbers is None else ratings.numbers[only])
        trained = train(corpus, method, progress, mask(training))
        probabilities = trained.probabilities(corpus.words.select(mask(test)))
        if mistakes:
            places = np.full(len(ratings.names), -1)
            places[classes] = np.arange(len(classes))
            wrong.extend(_mistakes(trained, corpus, mask(test), places))
        return Predictions(test, classes[probabilities.argmax(1)], trained.median(probabilities))

    copies, named = corpus.words.copies[rows], corpus.keys.select(rows)
    keys = replace(named, groups=copies if named.groups is None else joined_groups(named.groups, copies))
    _require_texts(corpus, plan, keys)
    found = cross_validate(learner, rows, ratings.codes[rows], plan, progress, keys)
    actual = ratings.codes[found.rows]
    return TextScore(
        str(plan) if plan.cv else f"On {plan}",
        method,
        ScoreWithCopies(ratings.names, actual, found.classes, copies=corpus.words.copies[found.rows]),
        *_errors(ratings, actual, found.numbers),
        notes=(*_wordless(corpus), *_copies_note(copies), *plan.notes(keys)),
        mistakes=_worst_first(wrong),
    )


def match_labels(test: Labels, known: Labels) -> tuple[Ints, list[str]]:
    """Where each test label stands among the known ones or after them, and those that are new.

    `5` is `5.0`, and `POS` is `pos`.
    """

    def keys(labels: Labels) -> list[object]:
        if test.numbers is not None and known.numbers is not None and labels.numbers is not None:
            return [*labels.numbers.tolist()]
        exact = any(len({n.lower() for n in each.names}) < len(each.names) for each in (test, known))
        return [(each if exact else each.lower()).removeprefix(LABEL_PREFIX) for each in labels.names]

    new: list[str] = []
    size, places = len(known.names), []
    by_key = {key: place for place, key in enumerate(keys(known))}
    for key, label in zip(keys(test), test.names, strict=True):
        places.append(by_key.get(key, size + len(new)))
        if key not in by_key:
            new.append(label)
    return np.array(places), new


def _require_texts(corpus: Corpus, plan: SplitPlan, keys: SplitKeys) -> None:
    """The plan would refuse too, but cannot say that its groups are copies."""
    if plan.keep_together or plan.time_column or keys.groups is None:
        return
    different = len(np.unique(keys.groups))
    if different < len(keys.groups) and different < (plan.cv or 0.5 / min(plan.holdout, 1 - plan.holdout)):
        few = f"its {len(keys.groups):,} rows are copies of only {plural(different, 'text')}"
        raise UserError(f"{corpus.name}: {few}, too few for {plan}, since copies stay on one side")


def _errors(ratings: Labels, codes: Ints, medians: Floats | None) -> tuple[float | None, float | None]:
    if medians is None or ratings.numbers is None:
        return None, None
    actual = ratings.numbers[codes]
    return mean_absolute_error(actual, medians), mean_absolute_error(actual, float(np.median(actual)))


def _wordless(corpus: Corpus) -> tuple[str, ...]:
    count = int((corpus.words.sizes == 1).sum())
    return (f"no word in {plural(count, 'text')}: neither learned from nor scored",) if count else ()


def _copies_note(copies: Ints) -> tuple[str, ...]:
    count = len(copies) - len(np.unique(copies))
    return (f"copies of an earlier text, kept on its side: {count:,} of {len(copies):,}",) if count else ()


def _copies_warning(copied: Mask, right: Mask) -> tuple[str, ...]:
    rest = "" if copied.all() else f"; the others get {right[~copied].mean():.1%}"
    warning = f"test texts that are copies of training texts: {copied.sum():,} of {len(copied):,}{rest}"
    return (warning,) if copied.any() else ()


def _mistakes(trained: SentimentModel, corpus: Corpus, rows: Mask, places: Ints) -> list[Mistake]:
    """`places` has the model's class for each of the corpus's ratings, or a number that is none."""
    ratings, values = ratings_of(corpus), trained.model.values(corpus.words.select(rows))
    probabilities, codes = trained.probabilities_of(values), ratings.codes[rows]
    wrong = np.flatnonzero(probabilities.argmax(1) != places[codes])
    probabilities, codes, known = probabilities[wrong], codes[wrong], trained.ratings
    distances = np.arange(len(known.names)) != places[codes, None]
    if known.heights is not None and ratings.heights is not None:
        distances = distances * np.abs(known.heights - ratings.heights[codes, None])
    return [
        *map(
            Mistake,
            corpus.texts.filter(rows).gather(wrong),
            (ratings.names[each] for each in codes),
            (known.names[each] for each in probabilities.argmax(1)),
            probabilities.max(1).tolist(),
            strongest_terms(trained, values[wrong], probabilities),
            (probabilities * distances).sum(1).tolist(),
        )
    ]


def _worst_first(mistakes: list[Mistake]) -> tuple[Mistake, ...]:
    """Copies that went wrong alike are listed once."""
    return tuple(sorted(dict.fromkeys(mistakes), key=lambda each: -each.gravity))
