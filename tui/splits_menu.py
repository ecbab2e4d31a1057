"""The choices of what tests a tree: files, a hold-out or folds, and how those are drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from whyso.errors import UserError
from whyso.evaluation import SPLIT_BY
from whyso.evaluation.splits import COPIES
from whyso.reading.request import Request
from whyso.tables.dataset import Dataset
from whyso.tables.numbers import parse_number
from whyso.tui.lab import Lab
from whyso.tui.widgets.dialogs import Choice, Chooser, Prompt
from whyso.workspace.workspace import HOLDOUTS

MAX_REPEATS = 1000
MenuItem = Choice[Callable[[], object]]


@dataclass(frozen=True)
class SplitsMenu:
    lab: Lab
    request: Request
    dataset: Dataset
    use: Callable[..., object]  # takes the test files, or the settings that change

    def choices(self, folds: bool, repeats: bool) -> list[MenuItem]:
        tests, settings = self.request.tests, self.request.settings
        items: list[MenuItem] = []

        def offer(label: str, about: str, step: Callable[[], object]) -> None:
            items.append(Choice(step, label, about))

        def offer_column(name: str, label: str, about: str) -> None:
            now = f"now '{settings[name]}'" if name in settings else about
            offer(label, now, partial(self._ask_column, name))

        offer("a test file", "columns are matched by name", partial(self._pick_file, ()))
        if tests:
            offer("one more test file", "stacked on the others", partial(self._pick_file, tests))
        for share in HOLDOUTS:
            offer(
                f"hold out {share:.0%}",
                "a new tree grows on the other rows",
                partial(self.use, holdout=share),
            )
        offer("hold out another share", "", self._ask_share)
        if settings.get("holdout"):
            offer("no hold-out", "the tree grows on all the rows again", partial(self.use, holdout=None))
        if folds:
            offer("folds", "cross-validation; not for a hand-grown tree", partial(self.use, cv=None))
            ask_folds = partial(self._ask_count, "cv", "How many folds?", 2, len(self.dataset))
            offer("another number of folds", "one for each row is leave-one-out", ask_folds)
        if repeats:
            ask_repeats = partial(self._ask_count, "repeats", "How many times?", 1, MAX_REPEATS)
            offer("repeats", f"draw the splits again; now {settings.get('repeats', 1)}", ask_repeats)
        offer_column("time_column", "by time", "test on later rows than those that train")
        offer_column("keep_together", "keep groups together", "a value's rows stay on one side")
        if settings.keys() & SPLIT_BY:
            offer("at random", "neither by time nor by groups", partial(self.use, time_column=None))
        return items

    def _pick_file(self, kept: tuple[str, ...]) -> None:
        self.lab.pick_test_file(lambda pick: self.use((*kept, *pick[1].files)))

    def _ask_share(self) -> None:
        def parse(typed: str) -> float:
            number = parse_number(typed.removesuffix("%")) or 0
            share = number / 100 if number >= 1 or typed.endswith("%") else number
            if not 0 < share < 1:
                raise UserError("type a share between 0 and 1, or a percentage under 100")
            return share

        self.lab.ask(Prompt("Hold out", parse, hint="As 0.34 or 34%."), lambda share: self.use(holdout=share))

    def _ask_count(self, name: str, title: str, least: int, most: int) -> None:
        def parse(typed: str) -> int:
            if (number := parse_number(typed)) is None or number % 1 or not least <= number <= most:
                raise UserError(f"type a whole number from {least} to {most:,}")
            return int(number)

        self.lab.ask(
            Prompt(title, parse, hint=f"From {least} to {most:,}."), lambda count: self.use(**{name: count})
        )

    def _ask_column(self, name: str) -> None:
        columns = [each for each in self.dataset.table.columns if each is not self.dataset.target.column]
        if by_time := name == "time_column":
            columns = sorted((each for each in columns if each.ordered), key=lambda each: each.kind != "date")
            if not columns:
                raise UserError("splitting by time needs a column of dates or numbers")
        choices = [Choice(each.name, each.name, each.kind) for each in columns]
        if not by_time:
            choices.append(Choice(COPIES, "copies", "rows that are equal throughout"))
        title = "Which column is the time?" if by_time else "Keep together"
        self.lab.ask(Chooser(title, choices), lambda column: self.use(**{name: column}))
