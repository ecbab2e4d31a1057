"""Reading a table, from its file to typed columns, beside pandas."""

from functools import partial

from tests.benchmarks.harness import Case

# Rows, columns, the share of missing cells, and how they are quoted.
SHAPES = {
    "200k x 20": (200_000, 20, 0, "necessary"),
    "1M x 20": (1_000_000, 20, 0, "necessary"),
    "2k x 5,000": (2_000, 5_000, 0, "necessary"),
    "200k x 20, a third missing": (200_000, 20, 1 / 3, "necessary"),
    "200k x 20, all quoted": (200_000, 20, 0, "always"),
}


def table_file(shape, inputs):
    rows, columns, missing, quoting = shape

    def make(path):
        import numpy as np
        import polars as pl

        random = np.random.default_rng(0)
        numbers = random.normal(size=(rows, columns))
        numbers[random.random(numbers.shape) < missing] = np.nan
        frame = pl.DataFrame(numbers).fill_nan(None).with_columns(y=random.choice(["a", "b"], rows))
        frame.write_csv(path, float_precision=6, quote_style=quoting)

    return inputs.generated(f"read-{rows}-{columns}-{missing:.1f}-{quoting}.csv", make)


def ours(shape, inputs):
    from whyso.reading.opening import open_table
    from whyso.reading.request import Request

    request = Request.of([str(table_file(shape, inputs))])
    return lambda: len(open_table(request).table)


def pandas(shape, inputs):
    import pandas as pd

    path = table_file(shape, inputs)
    return lambda: len(pd.read_csv(path))


CASES = [
    Case(
        f"Read a CSV, {name}",
        "pandas",
        1,
        partial(ours, s),
        partial(pandas, s),
        int.__eq__,
        partial(table_file, s),
    )
    for name, s in SHAPES.items()
]
