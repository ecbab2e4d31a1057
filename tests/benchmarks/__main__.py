"""Prints the speed table as Markdown. Every `speed_*.py` here lists its comparisons in `CASES`."""

import argparse
import importlib
import tempfile
from pathlib import Path

from tests.benchmarks.harness import Inputs, Skip, measure, prepare


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def row(case, inputs, repeats):
    prepare(case, inputs)
    try:
        peer, ours = measure(case.peer, inputs, repeats), measure(case.ours, inputs, repeats)
    except Skip as reason:
        return [case.work, case.peer_name, f"skipped: {reason}", *[""] * 5]
    ratio = peer.seconds / ours.seconds
    return [
        case.work,
        case.peer_name,
        duration(ours.seconds),
        duration(peer.seconds),
        f"{ratio:.2f}x" if ratio < 2 else f"{ratio:.1f}x",
        f"{case.target:.2g}x{'' if ratio >= case.target else ' (missed)'}",
        f"{ours.megabytes:.0f} / {peer.megabytes:.0f}",
        "yes" if case.same(ours.result, peer.result) else f"NO: {ours.result} against {peer.result}"[:200],
    ]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of real data")
    parser.add_argument("--only", default="", help="run the rows whose file, work or peer holds this text")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| Work | Peer | whyso | Peer's time | Speed-up | Target | Peak MB, whyso / peer | Same work |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Inputs(Path(scratch), arguments.data)
        for path in sorted(Path(__file__).parent.glob("speed_*.py")):
            for case in importlib.import_module(f"tests.benchmarks.{path.stem}").CASES:
                if arguments.only.lower() in f"{path.stem} {case.work} {case.peer_name}".lower():
                    print("|", " | ".join(row(case, inputs, arguments.repeats)), "|", flush=True)


if __name__ == "__main__":
    main()
