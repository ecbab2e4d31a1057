"""Reading a table, from its file to typed columns, beside bare Polars."""

from functools import partial

from tests.benchmarks.harness import Case

# What differs from 200,000 rows of 20 fractions and a class.
SHAPES = {
    "200k x 20": {},
    "1M x 20": {"rows": 1_000_000},
    "2k x 5,000": {"rows": 2_000, "columns": 5_000},
    "200k x 20, a third missing": {"missing": 1 / 3},
    "200k x 20, all quoted": {"quoting": "always"},
    "200k x 20, whole numbers": {"whole": True},
    "200k x 20, six columns of words": {"columns": 14, "words": 5},
}


def table_file(shape, inputs):
    def make(path, rows=200_000, columns=20, missing=0, quoting="necessary", whole=False, words=0):
        import numpy as np
        import polars as pl

        random = np.random.default_rng(0)
        numbers = random.normal(size=(rows, columns))
        numbers[random.random(numbers.shape) < missing] = np.nan
        frame = pl.DataFrame(numbers).fill_nan(None).with_columns(y=random.choice(["a", "b"], rows))
        if whole:
            frame = frame.with_columns((pl.col(pl.Float64) * 300).cast(pl.Int64))
        for i in range(words):
            values = [f"word{j}" for j in range(5 * i + 3)]
            frame.insert_column(0, pl.Series(f"w{i}", random.choice(values, rows)))
        frame.write_csv(path, float_precision=6, quote_style=quoting)

    name = "-".join(["read", *(f"{key}-{value}" for key, value in shape.items())])
    return inputs.generated(f"{name}.csv", partial(make, **shape))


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
