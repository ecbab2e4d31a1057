from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from tests.core.trees.making import experiment_of, random_rows
from whyso.progress import Progress
from whyso.trees.what_if import what_if


@given(st.integers(0, 1000))
def test_no_change_of_fewer_attributes_alters_the_result(seed):
    rows = random_rows(seed, 40, width=3, spread=3)
    tree, names = experiment_of(rows).fit(), ["a0", "a1", "a2"]
    found = what_if(tree, dict(zip(names, rows[0], strict=False)), Progress())
    sizes = []
    for cells in product(*({row[i] for row in rows} for i in range(3))):
        other = what_if(tree, dict(zip(names, cells, strict=True)), Progress())
        if not other.unseen and tree.label(other.node) != tree.label(found.node):
            sizes.append(sum(a != b for a, b in zip(cells, rows[0], strict=False)))
    assert (len(found.change.conditions) if found.change else None) == min(sizes, default=None)
