"""Plain text, in which a document is a line or a paragraph, or a line after fastText's labels."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from whyso import limits
from whyso.errors import plural
from whyso.reading.context import ReadContext
from whyso.reading.decoding import TextStream
from whyso.reading.formats.intake import FrameRows, load_rows
from whyso.reading.sheet import LINE, Block, Sheet
from whyso.reading.sources import Source

PLAIN, LABEL = "text", "label"  # the columns
LABEL_PREFIX = "__label__"
LABELS = rf"^(?:{LABEL_PREFIX}\S+(?:\s+|$)(?:,(?:\s+|$))?)+"  # fastText's own examples have the comma
RARE_GAPS, COMMON_GAPS = 0.02, 0.1  # blank lines, as a share of the others
FULL_LINE = 0.7  # of the width that prose is wrapped to


def read_plain(source: Source, context: ReadContext, bytes_per_byte: int) -> Sheet:
    """A piece at a time, so that `sample` can draw from a file of any size."""
    options, stream = context.options, TextStream(source, context.options.encoding)
    if not options.sample:
        limits.require_size(stream.size, source.name)
        limits.require_memory(bytes_per_byte * stream.size, f"{source.name}: splitting its words")
    runs = _filled_lines(stream, options.skip or 0)
    first = next(runs, pl.DataFrame(schema={PLAIN: pl.String, LINE: pl.Int64}))[bool(options.header) :]
    free = not options.layout and source.label is None
    labelled = free and first[PLAIN].str.contains(LABELS).sum() > len(first) / 2
    guessed = free and not labelled and _has_paragraphs(first)
    runs = chain([first], runs)
    if guessed or options.layout == "paragraphs":
        runs = _paragraphs(runs)
    loaded = load_rows(map(FrameRows, runs), source.name, context, lambda: stream.share)
    blocks = tuple(Block.of(run.frame) for run in loaded.runs)
    notes = ("each paragraph is one text (see `layout`)",) if guessed else ()
    sheet = Sheet(source.name, (PLAIN,), blocks, notes, frozenset([PLAIN]))
    return loaded.noted_on(_with_labels(sheet) if labelled else sheet)


def _with_labels(sheet: Sheet) -> Sheet:
    """fastText's `__label__X text`. Of several labels, the first counts."""
    lines, text = sheet.frame(), pl.col(PLAIN)
    several = int(lines[PLAIN].str.extract(LABELS, 0).str.count_matches(LABEL_PREFIX).gt(1).sum())
    notes = (f"several labels in {plural(several, 'line')}: the first is taken",) if several else ()
    label = text.str.extract(rf"^{LABEL_PREFIX}(\S+?),?(?:\s|$)").alias(LABEL)
    frame = lines.select(label, text.str.replace(LABELS, "").replace("", None), LINE)
    return Sheet(sheet.name, (LABEL, PLAIN), (Block.of(frame),), notes)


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


def _has_paragraphs(lines: pl.DataFrame) -> bool:
    """A few gaps part long paragraphs only if the lines are wrapped. Among ragged lines they are strays."""
    gaps = _gaps(lines)
    if gaps.sum() <= RARE_GAPS * len(lines):
        return False
    if gaps.sum() > COMMON_GAPS * len(lines):
        return True
    continued = lines[PLAIN].filter(~gaps.shift(-1, fill_value=True))
    short, width = np.quantile(continued.str.len_chars().to_numpy(), [0.25, 0.9])
    return bool(short >= FULL_LINE * width)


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
