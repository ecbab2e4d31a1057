"""Writes text/course-reviews.csv from the model-written sentences in text/sentences.txt.

The reviews are made up, and so is what sets their groups apart: see `LEANINGS`.
"""

import csv
import io
import random
from collections.abc import Sequence
from pathlib import Path

FOLDER = Path(__file__).parent / "text"
REVIEWS = 4000
SEED = 1
RATINGS = {1.0: 11, 1.5: 6, 2.0: 9, 2.5: 6, 3.0: 10, 3.5: 8, 4.0: 15, 4.5: 13, 5.0: 22}  # and how common
GROUPS = {"M": 58, "W": 42}
PRONOUNS = {"M": {"he": "he", "him": "him", "his": "his"}, "W": {"he": "she", "him": "her", "his": "her"}}
# Sentences with these words are drawn more often for one group, so that contrasts have something to find.
LEANINGS = {"M": ("funny", "brilliant", "boring"), "W": ("caring", "organized", "strict")}
LEANING = 4
WAVERING = 0.75  # how far a sentence's mood strays from its review's rating
ASIDES = 0.3  # the share of reviews with a sentence that says nothing of the rating


def sentences() -> dict[int, list[str]]:
    """By mood, from 1 to 5, and 0 for those that have none."""
    moods: dict[int, list[str]] = {}
    for line in (FOLDER / "sentences.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            current = moods.setdefault(int(line.strip("[]")), [])
        elif not line.startswith("#"):
            current.append(line)
    return moods


def pick(chance: random.Random, weights: Sequence[float]) -> int:
    """Only `random()` is promised to stay the same between versions of Python."""
    point = chance.random() * sum(weights)
    for index, weight in enumerate(weights):
        if (point := point - weight) < 0:
            return index
    return len(weights) - 1


def course_reviews() -> str:
    chance, moods, out = random.Random(SEED), sentences(), io.StringIO()
    weights = {
        (group, mood): [LEANING if any(word in each for word in words) else 1 for each in some]
        for group, words in LEANINGS.items()
        for mood, some in moods.items()
    }
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["rating", "group", "review"])
    for _ in range(REVIEWS):
        rating = [*RATINGS][pick(chance, [*RATINGS.values()])]
        group = [*GROUPS][pick(chance, [*GROUPS.values()])]
        strays = [
            (chance.random() + chance.random() - 1) * 2 * WAVERING
            for _ in range(1 + pick(chance, [1, 4, 4, 2]))
        ]
        drawn = [min(max(round(rating + stray), 1), 5) for stray in strays]
        if chance.random() < ASIDES:
            drawn.insert(pick(chance, [1] * len(drawn)), 0)
        said = dict.fromkeys(moods[mood][pick(chance, weights[group, mood])] for mood in drawn)
        forms = PRONOUNS[group] | {key.title(): word.title() for key, word in PRONOUNS[group].items()}
        writer.writerow([f"{rating:g}", group, " ".join(said).format_map(forms)])
    return out.getvalue()


if __name__ == "__main__":
    (FOLDER / "course-reviews.csv").write_text(course_reviews(), encoding="utf-8", newline="")
