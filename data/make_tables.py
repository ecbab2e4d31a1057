"""Makes the true/false samples and the flats (run this file), and the large sample on demand."""

from pathlib import Path
from random import Random

SETS = {"small": (10, 8), "big": (100, 10)}  # rows of each class, and features
CUSTOMERS = 400_000


def is_positive(row: list[bool]) -> bool:
    return (row[0] and not row[2]) or (row[1] and row[3])


def true_false(rows: int, features: int, noisy: bool, random: Random) -> str:
    """With noise, a tenth of the negatives follow the positive rule."""

    def draw(positive: bool) -> list[bool]:
        while is_positive(row := [random.random() < 0.5 for _ in range(features)]) != positive:
            pass
        return row

    examples = [(draw(True), "pos") for _ in range(rows)]
    examples += [(draw(noisy and i % 10 == 0), "neg") for i in range(rows)]
    lines = [",".join([*(f"f{i + 1}" for i in range(features)), "label"])]
    lines += [",".join([*(str(value).lower() for value in row), label]) for row, label in examples]
    return "\n".join(lines) + "\n"


def flats(random: Random) -> str:
    """Made-up flats, whose monthly rent follows their area and district, a few extras and some chance."""
    lines = ["district,area,rooms,floor,lift,built,rent"]
    for _ in range(400):
        district, rate = random.choice(
            [("centre", 19), ("riverside", 16), ("university", 13), ("outskirts", 9)]
        )
        area, floor, built = (
            round(random.triangular(22, 130, 50)),
            random.randrange(7),
            random.randrange(1900, 2025),
        )
        rooms, lift = max(round(area / 26 + random.uniform(-0.6, 0.6)), 1), random.random() < 0.5
        rent = 150 + rate * area * (1.15 if built > 2005 else 1) - 140 * (floor > 3 and not lift)
        rent = 5 * round(rent * random.gauss(1, 0.07) / 5)
        lines.append(f"{district},{area},{rooms},{floor},{'yes' if lift else 'no'},{built},{rent}")
    return "\n".join(lines) + "\n"


def files() -> dict[str, str]:
    random = Random(2)
    return {
        f"true-false-{size}{'-noisy' * noisy}{part}.csv": true_false(*shape, noisy, random)
        for size, shape in SETS.items()
        for noisy in (False, True)
        for part in ("", "-test")
    } | {"flats.csv": flats(Random(3))}


def customers() -> bytes:
    """Made-up subscribers, who leave by a few rules and much chance."""
    import numpy as np
    import polars as pl

    random, n = np.random.RandomState(7), CUSTOMERS  # this generator's stream is frozen

    def pick(words: str) -> tuple[np.typing.NDArray[np.int64], pl.Series]:
        codes = random.randint(len(words.split()), size=n)
        return codes, pl.Series(words.split()).gather(codes)

    (contract, contracts), (plan, plans) = (
        pick("monthly yearly two-year"),
        pick("basic standard premium family"),
    )
    (payment, payments), (_, regions) = pick("card transfer invoice"), pick("north south east west islands")
    months, calls, late = random.randint(1, 97, n), random.poisson(1.5, n), random.poisson(0.6, n)
    bill, hours = (20 + 15 * plan + random.gamma(3, 6, n)).round(2), random.gamma(2, 20, n).round(1)
    risk = 1.6 * (contract == 0) + 1.4 * (months < 12) + 0.7 * (calls - 1.5) + 0.8 * late * (payment == 2)
    risk += 0.03 * (bill - 60) * (contract < 2) - 0.03 * (hours - 40) - 1.8
    columns = {
        "contract": contracts,
        "plan": plans,
        "payment": payments,
        "region": regions,
        "age": random.randint(18, 86, n),
        "months": months,
        "bill": bill,
        "hours": hours,
        "support_calls": calls,
        "late_payments": late,
        "outcome": pl.Series(["stays", "leaves"]).gather((1.5 * risk > random.logistic(size=n)).astype(int)),
    }
    return pl.DataFrame(columns).write_csv().encode()


if __name__ == "__main__":
    for name, content in files().items():
        (Path(__file__).parent / "tables" / name).write_text(content, encoding="utf-8")
