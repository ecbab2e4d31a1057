"""What the Tree, Bias and Scores labs share: they change the workspace's tree, and choose what tests it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rich.text import Text
from textual.binding import Binding

from whyso.evaluation import SPLIT_BY
from whyso.reading.request import Request
from whyso.scoring.flattery import Flattery
from whyso.tables.dataset import Dataset
from whyso.trees.params import TreeParams
from whyso.tui.splits_menu import SplitsMenu
from whyso.tui.table_lab import TableLab
from whyso.tui.tree_controller import TreeController
from whyso.tui.views.flags import as_arguments, with_flags
from whyso.tui.views.layout import wrap
from whyso.tui.widgets.dialogs import Chooser, TextDialog

CURE_KEY = Binding("f", "cure", "fix", tooltip="Cure what flatters the score", show=False)


class TreeEditingLab(TableLab):
    """A subclass gives `trees`."""

    trees: TreeController

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._tell_misfits)

    def shown(self) -> None:
        super().shown()
        self._tell_misfits()

    def _tell_misfits(self) -> None:
        history = self.trees.history
        if history and history.now.misfits and self.in_front:
            notes = [
                "Your edits were applied again. These no longer fit:",
                *history.now.misfits,
            ]
            history.now = replace(history.now, misfits=())

            def lines(width: int) -> list[Text]:
                return [each for note in notes for each in wrap(with_flags(note), width, 2)]

            self.ask(TextDialog("The rows have changed", lines))

    def subject(self) -> object:
        """The rows and the settings, which edits to the tree leave as they are."""
        return history.experiment if (history := self.trees.history) else self.opened

    def apply_settings(self, **changes: Any) -> None:
        self.change_settings(**changes)
        self.trees.ensure()

    def action_undo(self, back: bool) -> None:
        history = self.trees.history
        self.trees.stop()
        if history and (history.undo() if back else history.redo()):
            self.trees.changed()
        else:
            self.notify(f"Nothing to {'undo' if back else 'redo'}.", severity="warning")

    def drop_misfits(self, dataset: Dataset, request: Request) -> None:
        """Settings that were about another target must not stand in the way of this one's tree."""
        if misfits := TreeParams.of(request.settings).misfits(dataset.target.labels):
            self.change_settings(**dict.fromkeys(misfits))
            self.notify(
                f"Left out {' '.join(as_arguments(misfits))}: not for this target.", severity="warning"
            )

    def cure(self, flattery: Sequence[Flattery]) -> None:
        """Of the first that has one."""
        curable = next((each for each in flattery if each.ignore or each.split_by), None)
        if curable is None or (request := self.request) is None:
            self.notify("There is nothing here that a key can cure.", severity="warning")
        elif curable.ignore:
            self.open(request.with_options(ignore=(*request.options.ignore, *curable.ignore)))
        else:
            self.split_rows(**curable.split_by)

    def choose_test(self, title: str, folds: bool, repeats: bool = False) -> None:
        if self.request and self.opened:
            menu = SplitsMenu(self, self.request, self.opened.require_dataset(), self.split_rows)
            self.ask(Chooser(title, menu.choices(folds, repeats)), lambda step: step())

    def split_rows(self, tests: tuple[str, ...] = (), **changes: Any) -> None:
        """Test on those files or, with none, on splits as the changes have them. What they rule out goes."""
        assert self.request
        gone = {*SPLIT_BY, "holdout", "cv", "repeats"} if tests else set()
        gone |= {*SPLIT_BY} if changes.keys() & SPLIT_BY else set()
        gone |= {"holdout", "cv"} if changes.keys() & {"holdout", "cv"} else set()
        gone |= (
            {"repeats"}
            if changes.get("time_column")
            else {"time_column"}
            if changes.get("repeats")
            else set()
        )
        changes = dict.fromkeys(gone) | changes
        if tests == self.request.tests:
            self.apply_settings(**changes)
        else:  # other files may not have the groups that were compared
            self.open(replace(self.request.with_settings(**changes, compare=None), tests=tests))
