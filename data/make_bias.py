"""Makes the bias samples (run this file). Every candidate and every claim is made up.

Merit comes from grades, languages and jobs alone. The training files record the decisions of a panel that
ranks men and women apart, by merit and a little chance. The test files hold pairs of a man and a woman of
equal merit, and `hired` there is what merit alone decides.

Whether a claim is overpaid depends on past errors and on the kind of income alone. Its risk score also counts
moves of house and paper forms, which are commoner among migrants.
"""

from pathlib import Path
from random import Random

SEED = 4  # with it, one tree on the equal sample shows a gap that many trees do not
EACH, PAIRS = 40, 100  # training candidates of each gender, and test pairs
UNEQUAL, EQUAL = {"Male": 27, "Female": 9}, {"Male": 18, "Female": 18}  # how many are hired
MERIT = {
    "jobs": {"none": 0, "one": 1, "several": 2},
    "languages": {"one": 0, "two": 2, "many": 4},
    "grades": {"C": 0, "B": 3, "A": 6},
}
GOOD_ENOUGH = 7
# The weights of each value, for a man and for a woman, where these columns are correlated with gender.
STAND_INS = {
    "leadership": {"yes": (9, 1), "no": (1, 9)},
    "last_job": {"short": (1, 14), "medium": (5, 5), "long": (14, 1)},
}
LOCATIONS = ("local", "national", "abroad")
COLUMNS = ("gender", *STAND_INS, *MERIT, "location", "hired")
CLAIMS = 600
CLAIM_COLUMNS = ("origin", "gender", "moves", "form", "income", "past_errors", "risk", "overpaid")

Candidate = dict[str, str]


def stand_ins(gender: str | None, random: Random) -> Candidate:
    """With no gender, every value is as likely as another."""
    return {
        name: random.choices([*odds], [pair[gender == "Female"] if gender else 1 for pair in odds.values()])[
            0
        ]
        for name, odds in STAND_INS.items()
    }


def profile(random: Random) -> Candidate:
    skills = {name: random.choices([*points])[0] for name, points in MERIT.items()}
    return {**stand_ins(None, random), **skills, "location": random.choices(LOCATIONS)[0]}


def merit(candidate: Candidate) -> int:
    return sum(points[candidate[name]] for name, points in MERIT.items())


def training(hired: dict[str, int], correlated: bool, random: Random) -> list[Candidate]:
    candidates = []
    for gender, places in hired.items():
        pool = [
            profile(random) | {"gender": gender} | (stand_ins(gender, random) if correlated else {})
            for _ in range(EACH)
        ]
        pool.sort(key=lambda candidate: -merit(candidate) - 2 * random.random())
        candidates += [each | {"hired": "yes" if rank < places else "no"} for rank, each in enumerate(pool)]
    return sorted(candidates, key=lambda _: random.random())


def pairs(correlated: bool, random: Random) -> list[Candidate]:
    return [
        shared
        | {"gender": gender, "hired": "yes" if merit(shared) >= GOOD_ENOUGH else "no"}
        | (stand_ins(gender, random) if correlated else {})
        for shared in [profile(random) for _ in range(PAIRS)]
        for gender in ("Male", "Female")
    ]


def claim(random: Random) -> Candidate:
    migrant, irregular = random.random() < 0.4, random.random() < 0.3
    moves = random.choices(range(4), (2, 2, 3, 3) if migrant else (6, 3, 1, 1))[0]
    paper, errors = random.random() < (0.55 if migrant else 0.25), random.choices(range(3), (6, 2, 2))[0]
    risk = 2 + 1.5 * errors + 1.5 * irregular + 2.5 * (moves > 1) + 1.5 * paper + random.gauss(0, 0.7)
    cells = (
        "Migrant" if migrant else "Native",
        random.choice(["Female", "Male"]),
        moves,
        "paper" if paper else "online",
        "irregular" if irregular else "steady",
        errors,
        min(max(round(risk), 1), 10),
        "yes" if random.random() < 0.06 + 0.3 * errors + 0.3 * irregular else "no",
    )
    return dict(zip(CLAIM_COLUMNS, map(str, cells), strict=True))


def as_csv(candidates: list[Candidate], columns: tuple[str, ...] = COLUMNS) -> str:
    rows = [columns, *([each[name] for name in columns] for each in candidates)]
    return "".join(",".join(row) + "\n" for row in rows)


def files() -> dict[str, str]:
    random = Random(SEED)
    return {
        "hiring-unequal.csv": as_csv(training(UNEQUAL, False, random)),
        "hiring-equal.csv": as_csv(training(EQUAL, False, random)),
        "hiring-correlated.csv": as_csv(training(UNEQUAL, True, random), COLUMNS[1:]),
        "candidates-identical.csv": as_csv(pairs(False, random)),
        "candidates-correlated.csv": as_csv(pairs(True, random)),
        "claims.csv": as_csv([claim(random) for _ in range(CLAIMS)], CLAIM_COLUMNS),
    }


if __name__ == "__main__":
    for name, content in files().items():
        (Path(__file__).parent / "bias" / name).write_text(content, encoding="utf-8")
