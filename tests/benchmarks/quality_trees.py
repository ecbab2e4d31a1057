"""`auto` beside Weka's J48 on a folder's ARFF tables: `python -m tests.benchmarks.quality_trees DIR`."""

import re
import sys
from pathlib import Path
from statistics import geometric_mean, mean

from tests.benchmarks.harness import output_of
from tests.benchmarks.speed_trees import WEKA
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.opening import open_table
from whyso.reading.request import Request
from whyso.workspace.tree_files import experiment_of

SEEDS = (1, 2, 3)


def ours(experiment, seed):
    """Ten-fold accuracy in percent, and the leaves of the tree on all rows."""
    experiment = experiment.with_params(seed=seed)
    return 100 * experiment.cross_validate(10, Progress())[0].accuracy, experiment.fit().leaves


def j48(path, seed):
    report = output_of("java", "-cp", WEKA, "weka.classifiers.trees.J48", "-t", path, "-s", seed)
    accuracy = re.findall(r"Correctly Classified Instances\s+\d+\s+([\d.]+)", report)[-1]
    return float(accuracy), int(re.search(r"Number of Leaves\s*:\s*(\d+)", report)[1])


def main(folder):
    print("| Table | Rows | `auto` right | J48 right | `auto` leaves | J48 leaves |\n" + "|---" * 6 + "|")
    leads, sizes = [], []
    for path in sorted(Path(folder).rglob("*.arff"), key=lambda path: path.name):
        try:
            request = Request.of([str(path)])
            experiment = experiment_of(open_table(request), request)
        except UserError:
            continue
        if experiment.prunes and experiment.dataset.attributes:
            runs = [(*ours(experiment, seed), *j48(path, seed)) for seed in SEEDS]
            right, leaves, their_right, their_leaves = map(mean, zip(*runs, strict=True))
            leads.append(right - their_right)
            sizes.append(leaves / their_leaves)
            figures = f"{right:.1f}% | {their_right:.1f}% | {leaves:,.0f} | {their_leaves:,.0f}"
            print(f"| {path.stem} | {len(experiment.dataset):,} | {figures} |", flush=True)
    print(f"\nOn average {mean(leads):+.2f} points, with {geometric_mean(sizes):.2f} of the leaves.")


if __name__ == "__main__":
    main(sys.argv[1])
