"""What the Tree, Bias and Scores labs share: they change the workspace's tree, and choose what tests it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rich.text import Text
from textual.binding import Binding

from whyso.errors import UserError, listing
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
from whyso.workspace.history import History

CURE_KEY = Binding(
    "F",
    "cure",
    "fix",
    tooltip="Fix what a warning under the score names, such as a leaking column",
    show=False,
)


class TreeEditingLab(TableLab):
    """A subclass gives `trees`."""

    trees: TreeController
    _warned_of: object = None  # the applied tree that the user knows this lab does not use

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._warn)

    def shown(self) -> None:
        super().shown()
        self._warn()

    @property
    def history(self) -> History:
        if (history := self.trees.history) is None:
            raise UserError("there is no tree yet")
        return history

    def require_grown(self) -> None:
        """Call this before anything is sent on. The tree on screen meanwhile is only a preview."""
        message = "The tree is still growing. Wait for it, or press g in the Tree lab to stop it as it is."
        self.shell.jobs.require_done(self.opening_job, self.trees.job, message=message)

    def _warn(self) -> None:
        """Say so if the tree is not quite the one that the user expects."""
        history, applied = self.trees.history, self.applied
        if not self.in_front:
            return
        if history and history.now.misfits:
            misfits, history.now = history.now.misfits, replace(history.now, misfits=())
            self._tell(
                "The rows have changed",
                "The tree was grown again on these rows, and your edits applied to it. These no longer fit:",
                *misfits,
                "Your earlier tree is kept, and comes back with the rows that it had. "
                "Press T and choose 'no hold-out' or the earlier one, or else restore the file. "
                "If another tree is shown then, u steps back to yours.",
            )
        elif applied and not self.SHOWS_APPLIED and applied is not self._warned_of:
            self._warned_of = applied
            self._tell(
                "This is not the saved tree",
                f"{applied.name} was grown on other rows, so this lab grows a tree of its own.",
                "The Tree lab shows the saved one, with its scores on these rows.",
            )

    def _tell(self, title: str, *notes: str) -> None:
        def lines(width: int) -> list[Text]:
            return [each for note in notes for each in wrap(with_flags(note), width, 2)]

        self.ask(TextDialog(title, lines))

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
            message = "Nothing to undo: u takes back edits, but not settings." if back else "Nothing to redo."
            self.notify(message, severity="warning")

    def drop_misfits(self, dataset: Dataset, request: Request) -> None:
        """Settings that were about another target must not stand in the way of this one's tree."""
        if misfits := TreeParams.of(request.settings).misfits(dataset.target.labels):
            self.change_settings(**dict.fromkeys(misfits))
            self.notify(
                f"Left out {' '.join(as_arguments(misfits))}: not for this target.", severity="warning"
            )

    def cure(self, flattery: Sequence[Flattery]) -> None:
        """Apply the remedy of the first warning that has one."""
        curable = next((each for each in flattery if each.ignore or each.split_by), None)
        if curable is None or (request := self.request) is None:
            self.notify("There is no warning here that F can fix.", severity="warning")
        elif curable.ignore:
            self.open(request.with_options(ignore=(*request.options.ignore, *curable.ignore)))
            self.tell_left_out(curable.ignore)
        else:
            self.split_rows(**curable.split_by)

    def tell_left_out(self, names: Sequence[str]) -> None:
        self.notify(f"Trees leave out {listing(names)} now. The Data lab can put it back.")

    def choose_test(self, title: str, folds: bool, repeats: bool = False) -> None:
        if self.request and self.opened:
            menu = SplitsMenu(self, self.request, self.opened.require_dataset(), self.split_rows)
            self.ask(Chooser(title, menu.choices(folds, repeats)), lambda step: step())

    def split_rows(self, tests: tuple[str, ...] = (), **changes: Any) -> None:
        """Test on those files or, with none, on splits with these changes. Settings that clash go."""
        assert self.request
        changes = dict.fromkeys(_ruled_out(bool(tests), changes)) | changes
        if tests == self.request.tests:
            self.apply_settings(**changes)
        else:  # other files may not have the groups that were compared
            self.open(replace(self.request.with_settings(**changes, compare=None), tests=tests))


def _ruled_out(has_test_files: bool, changes: dict[str, Any]) -> set[str]:
    """The settings about splits that cannot stand beside these."""
    gone = {*SPLIT_BY, "holdout", "cv", "repeats"} if has_test_files else set()
    for rivals in ({*SPLIT_BY}, {"holdout", "cv"}):
        if changes.keys() & rivals:
            gone |= rivals
    if changes.get("time_column"):
        gone.add("repeats")
    elif changes.get("repeats"):
        gone.add("time_column")
    return gone
