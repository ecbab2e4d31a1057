"""Plain text, in which a document is a line or a paragraph."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from whyso import limits
from whyso.reading.context import ReadContext
from whyso.reading.decoding import TextStream
from whyso.reading.formats.intake import FrameRows, load_rows
from whyso.reading.sheet import LINE, Block, Sheet
from whyso.reading.sources import Source
from whyso.text.corpus import BYTES_PER_BYTE

PLAIN = "text"  # the one column
RARE_GAPS = 0.02  # blank lines, as a share of the others


def read_plain(source: Source, context: ReadContext) -> Sheet:
    """A piece at a time, so that `sample` can draw from a file of any size."""
    options, stream = context.options, TextStream(source, context.options.encoding)
    if not options.sample:
        limits.require_size(stream.size, source.name)
        limits.require_memory(BYTES_PER_BYTE * stream.size, f"{source.name}: indexing its words")
    runs = _filled_lines(stream, options.skip or 0)
    first = next(runs, pl.DataFrame(schema={PLAIN: pl.String, LINE: pl.Int64}))[bool(options.header) :]
    guessed = not options.layout and source.label is None and _gaps(first).sum() > RARE_GAPS * len(first)
    runs = chain([first], runs)
    if guessed or options.layout == "paragraphs":
        runs = _paragraphs(runs)
    loaded = load_rows(map(FrameRows, runs), source.name, context, lambda: stream.share)
    blocks = tuple(Block.of(run.frame) for run in loaded.runs)
    notes = ("each paragraph is one text (see `layout`)",) if guessed else ()
    return loaded.noted_on(Sheet(source.name, (PLAIN,), blocks, notes, frozenset([PLAIN])))


def _filled_lines(stream: TextStream, skip: int) -> Iterator[pl.DataFrame]:
    """Runs of lines with their numbers. No run is empty."""
    number, unfinished = 1, bytearray()
    for piece in chain(stream, [b"\n"]):
        whole, line_end, rest = piece.rpartition(b"\n")
        if line_end:
            lines = pl.Series(PLAIN, [(unfinished + whole).decode()]).str.split("\n")[0].str.strip_chars()
            frame = pl.DataFrame({PLAIN: lines, LINE: pl.int_range(number, number + len(lines), eager=True)})
            number, unfinished = number + len(lines), bytearray()
            if len(filled := frame.filter(pl.col(PLAIN) != "", pl.col(LINE) > skip)):
                yield filled
        unfinished += rest


def _gaps(lines: pl.DataFrame) -> pl.Series:
    """Which lines follow a blank one."""
    return (lines[LINE].diff() > 1).fill_null(False)


def _paragraphs(runs: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """A run's last paragraph waits for the next run, in which it may go on."""
    held = next(runs)
    for run in runs:
        lines = pl.concat([held, run])
        last = max(_gaps(lines).arg_true()[-1:], default=0)
        yield _joined(lines[:last])
        held = lines[last:]
    yield _joined(held)


def _joined(lines: pl.DataFrame) -> pl.DataFrame:
    paragraphs = lines.group_by(_gaps(lines).cum_sum().alias("paragraph"), maintain_order=True)
    return paragraphs.agg(pl.col(PLAIN).str.join(" "), pl.col(LINE).first())[PLAIN, LINE]
