"""What the Tree and Bias labs share: they both change the workspace's tree, and choose what tests it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from rich.text import Text

from whyso.tui.table_lab import TableLab
from whyso.tui.tree_controller import TreeController
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import wrap
from whyso.tui.widgets.dialogs import Choice, Chooser, TextDialog
from whyso.workspace.workspace import HOLDOUTS


class TreeEditingLab(TableLab):
    """A subclass gives `trees` and `apply_settings`."""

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
        raise NotImplementedError

    def action_undo(self, back: bool) -> None:
        history = self.trees.history
        self.trees.stop()
        if history and (history.undo() if back else history.redo()):
            self.trees.changed()
        else:
            self.notify(f"Nothing to {'undo' if back else 'redo'}.", severity="warning")

    def choose_test(self, title: str, folds: bool) -> None:
        if (request := self.request) is None:
            return

        def use(tests: tuple[str, ...], share: float | None) -> None:
            if tests == request.tests:
                self.apply_settings(holdout=share)
            else:  # other files may not have the groups that were compared
                self.open(replace(request.with_settings(holdout=share, compare=None), tests=tests))

        def pick_file(kept: tuple[str, ...]) -> None:
            self.pick_test_file(lambda pick: use((*kept, *pick[1].files), None))

        steps: list[Choice[Callable[[], object]]] = [
            Choice(partial(pick_file, ()), "a test file", "columns are matched by name")
        ]
        if request.tests:
            steps.append(
                Choice(partial(pick_file, request.tests), "one more test file", "stacked on the others")
            )
        steps += [
            Choice(partial(use, (), share), f"hold out {share:.0%}", "a new tree grows on the other rows")
            for share in HOLDOUTS
        ]
        if folds:
            steps.append(
                Choice(
                    partial(use, (), None), "folds", "cross-validate the preset; not for a hand-grown tree"
                )
            )
        self.ask(Chooser(title, steps), lambda step: step())
