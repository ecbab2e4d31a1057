import pytest

from whyso.options import Options
from whyso.reading.opening import open_table
from whyso.reading.request import Request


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
    monkeypatch.setattr("whyso.reading.decoding.PIECE", 256)
    monkeypatch.setattr("whyso.reading.quoting.MIN_RUN", 64)
    monkeypatch.setattr("whyso.reading.quoting.BYTES_PER_COLUMN", 0)
    monkeypatch.setattr("whyso.reading.formats.delimited.SAMPLE_CHARACTERS", 400)
    monkeypatch.setattr("whyso.reading.formats.records.HELD_BYTES", 500)
