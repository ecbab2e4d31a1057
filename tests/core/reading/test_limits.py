import gzip
import io
import json
import zipfile

import numpy as np
import polars as pl
import pytest

from whyso import limits
from whyso.errors import UserError

FRAME = pl.DataFrame({"x": np.arange(20_000) + 0.5, "y": ["p", "q"] * 10_000})


def content(name):
    if name.endswith("parquet"):
        FRAME.write_parquet(file := io.BytesIO())
        return file.getvalue()
    if name.endswith("jsonl"):
        return "\n".join(map(json.dumps, FRAME.to_dicts()))
    return gzip.compress(FRAME.write_csv().encode(), 1) if name.endswith("gz") else FRAME.write_csv()


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet", "t.jsonl"])
def test_a_file_past_the_limit_is_refused_and_can_be_sampled(name, read, rows, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 150_000)
    monkeypatch.setattr("whyso.reading.formats.intake.POOL_BYTES", 40_000)
    with pytest.raises(UserError, match="`sample") as refusal:
        read(content(name), name)
    assert "sample" in refusal.value.suggested_options
    table = read(content(name), name, sample=300)
    assert (len(table), "of its 20,000 rows" in table.notes[0]) == (300, True)
    assert all(y == "pq"[int(x) % 2] for x, y in rows(table))
    assert 8_500 < np.mean([x for x, _ in rows(table)]) < 11_500


def test_a_workbook_is_judged_before_it_is_unpacked(read):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", '<worksheet><dimension ref="A1:XFD1048576"/>')
    with pytest.raises(UserError, match="save it as CSV"):
        read(file.getvalue(), "t.xlsx")


def test_too_many_columns(read):
    with pytest.raises(UserError, match="20,001 columns"):
        read(",".join("1" * 20_001), delimiter=",")


def test_a_job_past_the_memory_is_offered_a_sample_that_fits(monkeypatch):
    assert limits.available_memory() > 0
    monkeypatch.setattr(limits, "available_memory", lambda: 1 << 30)
    limits.require_memory(1 << 29, "this")
    with pytest.raises(UserError, match=r"needs about 10\.0 GiB") as refusal:
        limits.require_memory(10 << 30, "this", rows=1_000_000)
    assert refusal.value.suggested_options == {"sample": 10_000}
