"""Trees on a folder of tables: `python -m tests.benchmarks.quality_trees DIR [MAX_LEAVES]`.

Row i of a table is in fold i mod 5. The loss is the Brier score, or 1 - R² for numbers. `auto`'s constants
were chosen on every other table by name, so the rest are reported apart. If the folder has a
`peers.csv` (table, learner, accuracy, loss, leaves), those figures are listed too.
"""

import csv
import sys
import time
from pathlib import Path
from statistics import fmean, geometric_mean, median

import numpy as np

from whyso.evaluation.validation import Predictions
from whyso.reading.opening import open_table
from whyso.reading.request import Request
from whyso.trees.batch import Batch
from whyso.trees.fit import fit
from whyso.trees.held_out import predictions
from whyso.workspace.tree_files import experiment_of

FOLDS = 5
FIGURES = ("accuracy", "loss", "leaves")


def ours(path, max_leaves, seconds):
    """Adds the time of each fit to `seconds`."""
    request = Request.of([str(path)], preset="auto", max_leaves=max_leaves)
    request = request.with_options(numeric=("target",) * (path.parent.name == "numbers"))
    experiment = experiment_of(open_table(request), request)
    dataset, parts = experiment.dataset, []
    for held in (np.arange(len(dataset)) % FOLDS == fold for fold in range(FOLDS)):
        start = time.perf_counter()
        tree = fit(dataset.view(dataset.table.rows[~held]), experiment.params)
        seconds.append(time.perf_counter() - start)
        parts.append(predictions(Batch(tree, dataset.table.view(dataset.table.rows[held]))))
    score = experiment.score_of(found := Predictions.joined(parts))
    return (
        (0, 1 - score.r2, found.size) if dataset.numeric else (100 * score.accuracy, score.brier, found.size)
    )


def main(folder, max_leaves=None):
    paths, peers = sorted(Path(folder).glob("*.csv.gz")), Path(folder, "peers.csv")
    names = [path.name.removesuffix(".csv.gz") for path in paths]
    seconds = []
    found = [ours(path, max_leaves and int(max_leaves), seconds) for path in paths]
    results = {"whyso": dict(zip(names, found, strict=True))}
    for row in csv.DictReader(peers.read_text().splitlines() if peers.exists() else ()):
        results.setdefault(row["learner"], {})[row["table"]] = [float(row[name]) for name in FIGURES]
    print("| Tables | Learner | Right | Loss | Leaves |\n" + "|---" * 5 + "|")
    for title, tables in (("all", names), ("not tuned on", names[1::2])):
        for learner, by_table in results.items():
            right, loss, leaves = zip(*(by_table[name] for name in tables), strict=True)
            figures = f"{fmean(right):.1f}% | {fmean(loss):.3f} | {geometric_mean(leaves):.1f}"
            print(f"| {title} | {learner} | {figures} |")
    print(f"\nwhyso's median fit took {1000 * median(seconds):.3g} ms.")


if __name__ == "__main__":
    main(*sys.argv[1:])
