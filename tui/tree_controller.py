"""Grows and edits one lab's tree in workers, and keeps it saved."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.trees.params import AUTO_ROWS
from whyso.trees.tree import Tree
from whyso.tui.jobs import BRIEFLY, UNTIL_DONE
from whyso.tui.shell import Shell
from whyso.tui.views.listing import listing_of
from whyso.workspace import autosave
from whyso.workspace.applied_model import AppliedModel
from whyso.workspace.edits import Edit, Grow, NodePath, Reopen
from whyso.workspace.history import History, TreeVersion
from whyso.workspace.saved_tree import SavedTree, open_saved_tree
from whyso.workspace.tree_files import experiment_of, load_model
from whyso.workspace.workspace import Workspace, signature, tree_key

JOB = "grow"
QUICK_CELLS = 200_000


class TreeController:
    """It tells the workspace's `tree` listeners of every change, and when growth ends."""

    def __init__(
        self, shell: Shell, workspace: Workspace, lab: str, failed: Callable[[UserError], object]
    ) -> None:
        self._shell, self._workspace, self._lab, self._failed = shell, workspace, lab, failed

    @property
    def history(self) -> History | None:
        return self._workspace.history(self._lab)

    @property
    def request(self) -> Request:
        return self._workspace.tree_request(self._lab)

    @property
    def busy(self) -> bool:
        return self._shell.jobs.running(self.job)

    def ensure(self) -> None:
        """Start a tree, unless there is one for the table and the settings."""
        workspace, request, opened = self._workspace, self.request, self._workspace.table(self._lab)
        wanted = {*map(_job_name, workspace.tree_keys())}
        self._shell.jobs.cancel_all(lambda name: name.startswith(JOB) and name not in wanted)
        if opened is None or self.history:
            return
        in_use, latest = workspace.is_in_use(request), workspace.last_edited.get(signature(request))

        def work(progress: Progress) -> tuple[History, str]:
            experiment = experiment_of(opened, request)
            try:
                kept, problem = autosave.load(request), ""
            except UserError as error:
                kept, problem = [], str(error)
            if latest:
                kept = [latest, *(each for each in kept if each.id != latest.id)]
            history = autosave.restore(experiment, kept, in_use, progress)
            listing_of(history.tree)
            return history, problem

        def restored(found: tuple[History, str]) -> None:
            history, warning = found
            if opened is not workspace.table(self._lab):
                return
            workspace.set_history(request, history)
            if history.now.edited or history.now.misfits:
                workspace.tell("tree")
            if not history.now.edited:
                self.grow(undoable=False)
            if history.future:
                warning = "You changed this tree by hand before; U brings that back."
            if warning:
                self._shell.notify(warning, severity="warning")

        # Keys never wait for a large tree to grow, so they would gain nothing by waiting for its start.
        is_quick = in_use or len(opened.table) * len(opened.table.columns) < QUICK_CELLS
        self._shell.jobs.start(self.job, work, restored, self._failed, holds_keys=self._wait(is_quick))

    def reopen(self, file: str) -> None:
        """A saved model takes the tree's place. On its own rows it brings the settings that it grew under."""
        workspace, before = self._workspace, self.request
        if (opened := workspace.table(self._lab)) is None:
            return

        def work(progress: Progress) -> SavedTree:
            saved = open_saved_tree(file, load_model(file), opened, before, progress)
            listing_of(saved.result.tree)
            return saved

        def reopened(saved: SavedTree) -> None:
            if opened is not workspace.table(self._lab):
                return
            old = self.history
            if isinstance(saved.result, History) and old and tree_key(before) == tree_key(saved.request):
                saved.result.past = [*old.past, old.now]
            self.take(saved)
            self.changed()

        self._shell.jobs.start(self.job, work, reopened, self._shell.show_error, holds_keys=UNTIL_DONE)

    def take(self, saved: SavedTree) -> None:
        self._workspace.choose(self._lab, saved.request)
        if isinstance(saved.result, History):
            self._workspace.set_history(saved.request, saved.result)
        self._workspace.applied = saved.result if isinstance(saved.result, AppliedModel) else None

    def grow(self, path: NodePath = (), afresh: bool = False, undoable: bool = True) -> None:
        """Grow all that is open, or `afresh` from one node, showing the tree as it grows."""
        if (history := self.history) is None:
            return
        experiment = history.experiment
        start = history.now.after(Reopen(path), experiment, Progress()) if afresh else history.now
        growing = replace(start, edits=(*start.edits, Grow(path)), finished=False)
        if undoable:
            history.push(growing)
        previews: list[Tree] = []

        def watch(tree: Tree) -> None:
            listing_of(tree)
            previews[:] = [tree]

        def tick() -> None:
            if afresh and self._shell.has_held_keys and self._shell.jobs.holding_keys:
                self._shell.wait_for(job)  # they were typed ahead, for the new branch
            if previews:
                history.now = replace(growing, tree=previews.pop())
                self._workspace.tell("tree")

        def work(progress: Progress) -> TreeVersion:
            grown = start.after(Grow(path), experiment, progress, watch)
            listing_of(grown.tree)
            return grown

        def finished(version: TreeVersion) -> None:
            history.now = version
            self.changed()

        job, wait = self.job, self._wait(afresh or len(experiment.training) < AUTO_ROWS)
        self._shell.jobs.start(job, work, finished, self._failed, tick, holds_keys=wait)
        self._workspace.tell("tree")

    def _wait(self, is_quick: bool) -> float:
        """Keys that waited for a file to open are meant for its tree."""
        if self._shell.jobs.awaited:
            return UNTIL_DONE
        return BRIEFLY if is_quick else 0

    def edit(self, edit: Edit) -> None:
        """One step of undo."""
        if (history := self.history) is None:
            return
        now = history.now

        def work(progress: Progress) -> TreeVersion:
            version = now.after(edit, history.experiment, progress)
            listing_of(version.tree)
            return version

        def done(version: TreeVersion) -> None:
            history.push(version)
            self.changed()

        self._shell.jobs.start(self.job, work, done, self._shell.show_error, holds_keys=UNTIL_DONE)

    def stop(self) -> None:
        """What has grown so far stays, and is a usable tree."""
        if self.busy:
            self._shell.jobs.cancel(self.job)
            self._workspace.tell("tree")

    def changed(self) -> None:
        """The history has another version. One that was edited is saved, and shared with the other labs."""
        workspace, request = self._workspace, self.request
        if (history := self.history) and (opened := workspace.table(self._lab)):
            workspace.set_in_use(request, bool(history.now.edited))
            if history.now.edited:
                workspace.share_tree(self._lab)
                kept = autosave.KeptTree.of(history, opened)
                workspace.last_edited = {signature(request): kept}
                self._shell.save(
                    f"tree {kept.id}", lambda: autosave.save(request, kept), work="your hand-grown tree"
                )
        workspace.tell("tree")

    @property
    def job(self) -> str:
        return _job_name(self._workspace.tree_key(self._lab))


def _job_name(key: Hashable) -> str:
    """Each tree has its own job, so one lab's growing never stops another's."""
    return f"{JOB} {hash(key)}"
