"""How well a model of ratings does on texts that it was not trained on."""

from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints, Mask
from whyso.errors import UserError, listing
from whyso.evaluation.measures import Score, mean_absolute_error
from whyso.evaluation.splits import SplitPlan
from whyso.evaluation.validation import Predictions, cross_validate
from whyso.progress import Progress
from whyso.text.corpus import Corpus
from whyso.text.encoding import EncodedTexts
from whyso.text.labels import Labels
from whyso.text.methods import TextParams
from whyso.text.sentiment import SentimentModel, ratings_of, train


@dataclass(frozen=True, eq=False)
class TextScore:
    title: str
    method: TextParams
    score: Score
    mae: float | None  # of the expected rating
    baseline_mae: float | None  # of always guessing the median


def score_test(trained: SentimentModel, test: Corpus, progress: Progress | None = None) -> TextScore:
    known = trained.ratings
    if test.ratings is None:
        raise UserError(f"{test.name}: there are no ratings or labels in it to score against")
    rated, places = test.ratings.codes >= 0, _places(test.ratings, known)
    new = [name for name, place in zip(test.ratings.names, places, strict=True) if place >= len(known.names)]
    if len(new) == len(places):
        sets = f"its labels are {listing(new)}, but training has {listing(known.names)}"
        raise UserError(f"{test.name}: {sets}; match them with `map='OLD=NEW'`")
    (progress or Progress()).report("Scoring")
    predicted, expected = _guess(trained, test.words.select(rated))
    codes = test.ratings.codes[rated]
    score = Score.of(np.array(places)[codes], predicted, [*known.names, *new], len(known.names))
    return TextScore(f"On {test.name}", trained.method, score, *_errors(test.ratings, codes, expected))


def score_splits(
    corpus: Corpus, method: TextParams, plan: SplitPlan, progress: Progress | None = None
) -> TextScore:
    ratings = ratings_of(corpus)

    def mask(rows: Ints) -> Mask:
        return np.bincount(rows, minlength=len(corpus)) > 0

    def learner(training: Ints, test: Ints, progress: Progress) -> Predictions:
        model = train(corpus, method, progress, mask(training))
        return Predictions(test, *_guess(model, corpus.words.select(mask(test))))

    rated = np.flatnonzero(ratings.codes >= 0)
    found = cross_validate(learner, rated, ratings.codes[rated], plan, progress or Progress())
    actual = ratings.codes[found.rows]
    score = Score.of(actual, found.classes, ratings.names)
    return TextScore(
        str(plan) if plan.cv else f"On {plan}", method, score, *_errors(ratings, actual, found.numbers)
    )


def _guess(trained: SentimentModel, texts: EncodedTexts) -> tuple[Ints, Floats | None]:
    probabilities = trained.probabilities(texts)
    return trained.classes[probabilities.argmax(1)], trained.expected(probabilities)


def _errors(ratings: Labels, codes: Ints, expected: Floats | None) -> tuple[float | None, float | None]:
    if expected is None or ratings.numbers is None:
        return None, None
    actual = ratings.numbers[codes]
    return mean_absolute_error(actual, expected), mean_absolute_error(actual, float(np.median(actual)))


def _places(test: Labels, known: Labels) -> list[int]:
    """Where each test label stands among the known ones, or after them. `5` is `5.0`, and `POS` is `pos`."""

    def keys(labels: Labels) -> list[object]:
        if test.numbers is not None and known.numbers is not None and labels.numbers is not None:
            return [*labels.numbers.tolist()]
        exact = any(len({n.lower() for n in each.names}) < len(each.names) for each in (test, known))
        return [name if exact else name.lower() for name in labels.names]

    places = {key: place for place, key in enumerate(keys(known))}
    return [places.setdefault(key, len(places)) for key in keys(test)]
