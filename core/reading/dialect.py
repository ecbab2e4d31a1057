"""Which characters separate and quote the cells of delimited text."""

from dataclasses import dataclass

from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect

from whyso.errors import UserError

DELIMITERS = ",\t;| "  # the first wins a tie
NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "bar": "|"}
SAMPLE_LINES, SAMPLE_CHARACTERS = 40, 60_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'

    @property
    def about(self) -> str:
        name = next((name for name, each in NAMED.items() if each == self.delimiter), None)
        return (f"{name}s" if name else f"'{self.delimiter}'") + " between cells"


def find_dialect(text: str, delimiter: str | None = None, among: str = DELIMITERS) -> Dialect:
    if delimiter:
        among = NAMED.get(delimiter.lower(), delimiter)
        if len(among.encode()) != 1 or among in '"\n\r':
            raise UserError(
                f"`delimiter` takes one plain character, 'tab' or 'space', not '{delimiter}'",
                {"delimiter": None},
            )
    sample = "\n".join([line for line in text[:SAMPLE_CHARACTERS].split("\n") if line.strip()][:SAMPLE_LINES])
    candidates = [SimpleDialect(each, quote, "") for each in among for quote in "\"'"]
    scores = ConsistencyDetector().compute_consistency_scores(sample, candidates)
    best = max(candidates, key=lambda each: scores[each].Q or 0)
    return Dialect(str(best.delimiter), str(best.quotechar))
