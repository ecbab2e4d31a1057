"""Keeps the workspace's tree in step with its table and settings, for the Tree and Bias labs alike."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from whyso.arrays import Ints
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.trees.experiment import Experiment
from whyso.trees.model import load_model
from whyso.trees.params import AUTO_ROWS, TreeParams, draw_seed, lacks_seed
from whyso.trees.tree import State, Tree
from whyso.workspace.autosave import adopt, keep, kept, signature
from whyso.workspace.history import BY_HAND, History, TreeVersion

if TYPE_CHECKING:
    from whyso.tui.lab import Lab

JOB = "tree.grow"
IN_USE = "trees"


class TreeController:
    """Every change to the tree is told as the topic `tree`, and so is the end of its growth."""

    def __init__(self, lab: "Lab", failed: Callable[[UserError], object]) -> None:
        self._lab, self._workspace, self._failed = lab, lab.workspace, failed

    @property
    def busy(self) -> bool:
        return self._lab.shell.jobs.running(JOB)

    def ensure(self) -> None:
        """Plant and grow a tree, unless the one that is there fits the table and the settings."""
        workspace = self._workspace
        if (opened := workspace.table) is None or (request := workspace.table_request) is None:
            return
        if lacks_seed(request.settings):
            self._lab.request = request = request.with_settings(seed=draw_seed())
            workspace.choose("tree", request)
        experiment = workspace.history and workspace.history.experiment
        if experiment and (experiment.asked, experiment.holdout) == (
            TreeParams.of(request.settings),
            request.settings.get("holdout"),
        ):
            return

        def plant(progress: Progress) -> tuple[Experiment, TreeVersion | None, str]:
            experiment = Experiment.of(opened, request)
            try:
                version = kept(experiment)
            except UserError as error:
                return experiment, None, f"The hand-grown tree cannot come back: {error}"
            return experiment, version and replace(version, tree=_precomputed(version.tree)), ""

        def planted(found: tuple[Experiment, TreeVersion | None, str]) -> None:
            experiment, version, trouble = found
            in_use = signature(experiment) in self._in_use
            if opened is not workspace.table:
                return
            if version and in_use:
                workspace.history = History(experiment, version)
                workspace.tell("tree")
                return
            workspace.history = History(
                experiment, TreeVersion(experiment.root_only()), future=[version] if version else []
            )
            self.grow(undoable=False)
            if version or (trouble and in_use):
                self._lab.notify(
                    trouble or "You changed this tree by hand before; U brings that back.", severity="warning"
                )

        workspace.history = None
        self._lab.shell.jobs.start(JOB, plant, planted, self._failed, holds_keys=True)

    def reopen(self, file: str) -> None:
        """A saved model takes the tree's place, and brings the settings that it was grown under."""
        if (opened := self._workspace.table) is None or (before := self._workspace.table_request) is None:
            return

        def work(progress: Progress) -> tuple[Request, History]:
            model = load_model(file)
            settings = dict.fromkeys(asdict(model.params)) | model.params.given()
            request = before.with_settings(**settings, holdout=model.holdout)
            experiment = Experiment.of(opened, request)
            return request, History(
                experiment, TreeVersion(_precomputed(adopt(model, experiment)), "reopened")
            )

        def reopened(found: tuple[Request, History]) -> None:
            (self._lab.request, history), old = found, self._workspace.history
            if old and signature(old.experiment) == signature(history.experiment):
                history.past = [*old.past, old.now]
            self._workspace.history = history
            self._workspace.choose("tree", found[0])
            self.moved()

        self._lab.shell.jobs.start(JOB, work, reopened, self._lab.shell.show_error, holds_keys=True)

    def grow(self, start: Tree | None = None, nodes: Ints | None = None, undoable: bool = True) -> None:
        """Grow all that is open, or only below `nodes`, showing the tree as it grows."""
        if (history := self._workspace.history) is None:
            return
        tree = start or history.tree
        whole = nodes is None or history.now.finished  # a branch alone does not prune the rest
        if undoable:
            history.push(tree, edited="" if tree.state[0] == State.OPEN else None)
        previews: list[Tree] = []

        def show(tree: Tree, finished: bool = False) -> None:
            if history is self._workspace.history:
                history.amend(tree, finished)
                self._workspace.tell("tree")

        def tick() -> None:
            if previews:
                show(previews.pop())

        def watch(tree: Tree) -> None:
            previews[:] = [_precomputed(tree)]

        def finished(tree: Tree) -> None:
            show(tree, finished=whole)
            self.remember()

        quick = len(history.experiment.training) < AUTO_ROWS
        work = lambda progress: _precomputed(history.experiment.finish(tree, progress, watch, nodes))  # noqa: E731
        self._lab.shell.jobs.start(JOB, work, finished, self._failed, tick, holds_keys=quick)
        self._workspace.tell("tree")

    def change(
        self, work: Callable[[Experiment, Tree, Progress], Tree], edited: str | None = BY_HAND
    ) -> None:
        """One step of undo. With `edited=None` it is no change by hand, but only more growth."""
        if (history := self._workspace.history) is None:
            return
        experiment, tree = history.experiment, history.tree

        def changed(tree: Tree) -> None:
            history.push(tree, edited)
            self.moved()

        shell = self._lab.shell
        shell.jobs.start(
            JOB,
            lambda progress: _precomputed(work(experiment, tree, progress)),
            changed,
            shell.show_error,
            holds_keys=True,
        )

    def stop(self) -> None:
        """What has grown so far stays, and is a usable tree."""
        if self.busy:
            self._lab.shell.jobs.cancel(JOB)
            self._workspace.tell("tree")

    def moved(self) -> None:
        """The history's tree is another one."""
        self._workspace.tell("tree")
        self.remember()

    def remember(self) -> None:
        """A changed tree is kept on disk. Those that the session has in use come back unasked."""
        if (history := self._workspace.history) is None or (request := self._workspace.table_request) is None:
            return
        experiment, now, name = history.experiment, history.now, signature(history.experiment)
        if bool(now.edited) != (name in self._in_use):
            self._workspace.remember(IN_USE, sorted(self._in_use ^ {name}))
        if now.edited:
            self._workspace.choose("tree", request)
            self._lab.shell.save(f"tree {name}", lambda: keep(experiment, now))

    @property
    def _in_use(self) -> set[str]:
        return set(self._workspace.recall(IN_USE) or ())


def _precomputed(tree: Tree) -> Tree:
    """Work out in the worker what drawing will ask for."""
    for name in ("preorder", "routes", "majority", "rows", "open", "height", "leaves", "training_correct"):
        getattr(tree, name)
    return tree
