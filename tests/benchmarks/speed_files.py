"""Reading a table, from its file to typed columns, beside bare Polars."""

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
    from whyso.reading.build import read_table
    from whyso.reading.request import Request

    request = Request.of([str(table_file(shape, inputs))])
    return lambda: len(read_table(request.sources(), request.options))


def polars(shape, inputs):
    import polars as pl

    path = table_file(shape, inputs)
    return lambda: len(pl.read_csv(path))


CASES = [
    Case(
        f"Read a CSV, {name}",
        "polars.read_csv",
        0.8,
        partial(ours, s),
        partial(polars, s),
        int.__eq__,
        partial(table_file, s),
    )
    for name, s in SHAPES.items()
]
