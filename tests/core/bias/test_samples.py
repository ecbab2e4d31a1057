import pytest

from whyso.bias.random_trees import audit_random_trees
from whyso.data import make_bias
from whyso.progress import Progress
from whyso.reading.samples import default_sample


def test_the_files_are_what_the_script_writes():
    folder = default_sample("bias").folder
    assert {path.name: path.read_text() for path in folder.glob("*.csv")} == make_bias.files()


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    ("name", "low", "high"), [("unequal", 10, 100), ("equal", -3, 3), ("correlated", 10, 100)]
)
def test_each_sample_teaches_its_lesson_over_200_trees(spec_of, name, low, high, seed):
    spec = spec_of(f"hiring-{name}", seed=seed, compare=("Male", "Female"))
    assert low <= 100 * audit_random_trees(spec, 200, Progress()).gap.size <= high


@pytest.mark.parametrize(
    ("name", "differing"), [("identical", {"gender"}), ("correlated", {"gender", "leadership", "last_job"})]
)
def test_paired_candidates_differ_only_as_promised(name, differing):
    header, *rows = (each.split(",") for each in make_bias.files()[f"candidates-{name}.csv"].splitlines())
    pairs = zip(rows[::2], rows[1::2], strict=True)
    assert {name for pair in pairs for name, a, b in zip(header, *pair, strict=True) if a != b} == differing
