"""How well a model of ratings does on texts that it was not trained on."""

from dataclasses import dataclass, field, replace

import numpy as np

from whyso.arrays import Floats, Ints, Mask, sorted_distinct
from whyso.errors import UserError, listing, plural
from whyso.evaluation.measures import Score, mean_absolute_error, wilson
from whyso.evaluation.splits import SplitKeys, SplitPlan, joined_groups
from whyso.evaluation.validation import Predictions, cross_validate
from whyso.progress import Progress
from whyso.text.corpus import Corpus
from whyso.text.labels import Labels, match_labels
from whyso.text.methods import TextParams
from whyso.text.mistakes import Mistake, find_mistakes, worst_first
from whyso.text.sentiment import SentimentModel, ratings_of, train, usable_rows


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
    params: TextParams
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
    class_of, new = match_labels(test.ratings, trained.ratings)
    if len(new) == len(class_of):
        sets = f"its labels are {listing(new)}, but training has {listing(known)}"
        raise UserError(f"{test.name}: {sets}; match them with `map='OLD=NEW'`")
    progress.report("Scoring")
    rows = usable_rows(test)
    words = test.words.select(rows)
    probabilities, codes = trained.probabilities(words), test.ratings.codes[rows]
    actual, predicted = class_of[codes], probabilities.argmax(1)
    training_hashes = corpus.words.hashes[usable_rows(corpus)]
    copied = np.isin(words.numbered_as(corpus.words.vocabulary).hashes, training_hashes)
    mae, baseline_mae = _mean_errors(test.ratings, codes, trained.median(probabilities))
    return TextScore(
        title=f"On {test.name}",
        params=trained.params,
        score=ScoreWithCopies((*known, *new), actual, predicted, tuple(new), copies=words.copies),
        mae=mae,
        baseline_mae=baseline_mae,
        notes=_wordless_note(test),
        warnings=_copies_warning(copied, actual == predicted),
        mistakes=worst_first(find_mistakes(trained, test, rows, class_of)) if mistakes else (),
    )


def score_splits(
    corpus: Corpus, params: TextParams, plan: SplitPlan, progress: Progress, *, mistakes: bool = False
) -> TextScore:
    """Train and score on each of the plan's splits. Copies of a text stay on one side."""
    ratings, rows = ratings_of(corpus), np.flatnonzero(usable_rows(corpus))
    several_classes = np.ptp(ratings.codes[rows]) > 0
    wrong: list[Mistake] = []

    def learner(training: Ints, test: Ints, progress: Progress) -> Predictions:
        classes = sorted_distinct(ratings.codes[training])
        if len(classes) == 1 and several_classes:  # all of the others are held out
            only = np.full(len(test), classes[0])
            return Predictions(test, only, None if ratings.numbers is None else ratings.numbers[only])
        trained = train(corpus, params, progress, corpus.mask(training))
        probabilities = trained.probabilities(corpus.words.select(corpus.mask(test)))
        if mistakes:
            class_of = np.full(len(ratings.names), -1)
            class_of[classes] = np.arange(len(classes))
            wrong.extend(find_mistakes(trained, corpus, corpus.mask(test), class_of))
        return Predictions(test, classes[probabilities.argmax(1)], trained.median(probabilities))

    copies, keys = corpus.words.copies[rows], corpus.keys.select(rows)
    keys = replace(keys, groups=copies if keys.groups is None else joined_groups(keys.groups, copies))
    _require_different_texts(corpus, plan, keys)
    found = cross_validate(learner, rows, ratings.codes[rows], plan, progress, keys)
    actual = ratings.codes[found.rows]
    mae, baseline_mae = _mean_errors(ratings, actual, found.numbers)
    return TextScore(
        title=str(plan) if plan.cv else f"On {plan}",
        params=params,
        score=ScoreWithCopies(ratings.names, actual, found.classes, copies=corpus.words.copies[found.rows]),
        mae=mae,
        baseline_mae=baseline_mae,
        notes=(*_wordless_note(corpus), *_copies_note(copies), *plan.notes(keys)),
        mistakes=worst_first(wrong),
    )


def _require_different_texts(corpus: Corpus, plan: SplitPlan, keys: SplitKeys) -> None:
    """The plan would refuse too, but cannot say that its groups are copies."""
    if plan.keep_together or plan.time_column or keys.groups is None:
        return
    different = len(sorted_distinct(keys.groups))
    needed = plan.cv or 0.5 / min(plan.holdout, 1 - plan.holdout)  # for the smaller side to round to one
    if different < min(len(keys.groups), needed):
        few = f"its {len(keys.groups):,} rows are copies of only {plural(different, 'text')}"
        raise UserError(f"{corpus.name}: {few}, too few for {plan}, since copies stay on one side")


def _mean_errors(ratings: Labels, codes: Ints, medians: Floats | None) -> tuple[float | None, float | None]:
    """The model's mean absolute error, and that of always guessing the middle rating."""
    if medians is None or ratings.numbers is None:
        return None, None
    actual = ratings.numbers[codes]
    return mean_absolute_error(actual, medians), mean_absolute_error(actual, float(np.median(actual)))


def _wordless_note(corpus: Corpus) -> tuple[str, ...]:
    count = int((corpus.words.sizes == 1).sum())
    return (f"no word in {plural(count, 'text')}: neither learned from nor scored",) if count else ()


def _copies_note(copies: Ints) -> tuple[str, ...]:
    count = len(copies) - len(sorted_distinct(copies))
    note = (
        f"copies of another text: {count:,} of {len(copies):,}; each stays on its original's side of a split"
    )
    return (note,) if count else ()


def _copies_warning(copied: Mask, right: Mask) -> tuple[str, ...]:
    rest = "" if copied.all() else f"; the others get {right[~copied].mean():.1%}"
    warning = f"test texts that are copies of training texts: {copied.sum():,} of {len(copied):,}{rest}"
    return (warning,) if copied.any() else ()
