"""One question put to a ratings file, as the command asks it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.ratings.advice import Advice, Agreement, Neighbours, advise, agreement, neighbours
from whyso.ratings.ease import fit
from whyso.ratings.evaluation import Evaluation, evaluate, split
from whyso.ratings.methods import METHODS
from whyso.ratings.ratings import Edit, Ratings
from whyso.ratings.reading import RatingsFile, open_ratings, open_test
from whyso.ratings.scale import MEANINGS
from whyso.request import Request
from whyso.tables.header import distinct_names
from whyso.tables.numbers import parse_number

NEWCOMER = "Someone new"


@dataclass(frozen=True)
class Enquiry:
    user: str | None = None
    rate: Sequence[str] = ()
    count: int = 5
    include_rated: bool = False
    method: str = "auto"
    compare: bool = False
    neighbour: str | None = None
    holdout: float | None = None


@dataclass(frozen=True, eq=False)
class Answer:
    file: RatingsFile
    enquiry: Enquiry
    wanted: bool  # whether recommendations were asked for, and not only a score
    by_method: Mapping[str, Advice]
    neighbours: Neighbours
    agreement: Agreement | None
    evaluation: Evaluation | None

    @property
    def advice(self) -> Advice:
        return self.by_method[self.enquiry.method]


def answer(request: Request, enquiry: Enquiry, progress: Progress) -> Answer:
    request.check_holdout(enquiry.holdout)
    file = open_ratings(request, progress)
    ratings, user = _with_ratings(file, enquiry)
    other = ratings.users.find("user", enquiry.neighbour, file.name) if enquiry.neighbour else None
    methods = list(METHODS) if enquiry.compare else [enquiry.method]
    personal = bool(len(ratings.of_user(user)[0]))
    model = fit(file.matrix, progress) if "auto" in methods and personal else None
    evaluation = None
    if request.tests:
        evaluation = evaluate(file.matrix, open_test(request, file, progress), methods, progress, model=model)
    elif enquiry.holdout:
        evaluation = evaluate(*split(file.matrix, enquiry.holdout), methods, progress)
    return Answer(
        file,
        enquiry,
        wanted=bool(enquiry.user or enquiry.rate or not evaluation),
        by_method={m: advise(ratings, user, m, model, enquiry.count, enquiry.include_rated) for m in methods},
        neighbours=neighbours(ratings, user),
        agreement=None if other is None else agreement(ratings, user, other),
        evaluation=evaluation,
    )


def _with_ratings(file: RatingsFile, enquiry: Enquiry) -> tuple[Ratings, int]:
    users = file.matrix.users
    name = (enquiry.user or "").strip()
    if not name:
        name = distinct_names([*users.names, NEWCOMER])[-1] if NEWCOMER in users.index else NEWCOMER
    elif not enquiry.rate or users.alike(name, range(len(users))):
        name = users.names[users.find("user", name, file.name)]
    ratings = Ratings.of(file.matrix, [Edit(name), *(_edit(file, name, each) for each in enquiry.rate)])
    return ratings, ratings.users.index[name]


def _edit(file: RatingsFile, user: str, text: str) -> Edit:
    title, equals, typed = text.rpartition("=")
    scale, typed = file.matrix.scale, typed.strip().replace("−", "-")
    words = {word: value for value, word in MEANINGS.items() if scale.worded}
    value = words.get(typed.casefold()) or parse_number(typed)
    if not equals or (typed and value is None):
        raise UserError(f"cannot read --rate '{text}'; write ITEM=VALUE, with a value from {scale}")
    item = file.matrix.items.names[file.matrix.items.find("item", title, file.name)]
    return Edit(user, item, None if value is None else scale.rating(value, file.zero_is_rating))
