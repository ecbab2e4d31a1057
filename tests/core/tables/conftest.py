import pytest

from whyso.options import Options
from whyso.request import Request
from whyso.tables.opening import open_table


@pytest.fixture
def read(write):
    """The table in some content."""

    def read(content, name="table.csv", **options):
        return open_table(Request.of([str(write(content, name))], Options(**options))).table

    return read


@pytest.fixture
def rows():
    def rows(table):
        return [[column.export(column.cell(row)) for column in table.columns] for row in table.rows]

    return rows


@pytest.fixture
def small_pieces(monkeypatch):
    """A small file is cut up as a large one is, and waits on disk."""
    monkeypatch.setattr("whyso.tables.decoding.PIECE", 256)
    monkeypatch.setattr("whyso.tables.quoting.LEAST_RUN", 64)
    monkeypatch.setattr("whyso.tables.quoting.BYTES_PER_COLUMN", 0)
    monkeypatch.setattr("whyso.tables.readers.delimited.SAMPLE_CHARACTERS", 400)
    monkeypatch.setattr("whyso.tables.readers.records.HELD_BYTES", 500)
