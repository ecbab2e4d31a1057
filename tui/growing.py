"""Keeps the workspace's tree in step with its table and settings, for the Tree and Bias labs alike."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from whyso.arrays import Ints
from whyso.errors import UserError
from whyso.progress import Progress
from whyso.request import Request
from whyso.trees.history import BY_HAND, History, Version
from whyso.trees.keeping import adopt, keep, kept, signature
from whyso.trees.model import load_model
from whyso.trees.recipe import AUTO_ROWS, Recipe, draw_seed, lacks_seed
from whyso.trees.study import Study
from whyso.trees.tree import State, Tree

if TYPE_CHECKING:
    from whyso.tui.lab import Lab

JOB = "tree.grow"
IN_USE = "trees"


class Growing:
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
        study = workspace.history and workspace.history.study
        if study and (study.asked, study.holdout) == (
            Recipe.of(request.settings),
            request.settings.get("holdout"),
        ):
            return

        def plant(progress: Progress) -> tuple[Study, Version | None, str]:
            study = Study.of(opened, request)
            try:
                version = kept(study)
            except UserError as error:
                return study, None, f"The hand-grown tree cannot come back: {error}"
            return study, version and replace(version, tree=_drawable(version.tree)), ""

        def planted(found: tuple[Study, Version | None, str]) -> None:
            study, version, trouble = found
            in_use = signature(study) in self._in_use
            if opened is not workspace.table:
                return
            if version and in_use:
                workspace.history = History(study, version)
                workspace.tell("tree")
                return
            workspace.history = History(study, Version(study.seedling()), future=[version] if version else [])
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
            settings = dict.fromkeys(asdict(model.recipe)) | model.recipe.given()
            request = before.with_settings(**settings, holdout=model.holdout)
            study = Study.of(opened, request)
            return request, History(study, Version(_drawable(adopt(model, study)), "reopened"))

        def reopened(found: tuple[Request, History]) -> None:
            (self._lab.request, history), old = found, self._workspace.history
            if old and signature(old.study) == signature(history.study):
                history.past = [*old.past, old.now]
            self._workspace.history = history
            self._workspace.choose("tree", found[0])
            self.moved()

        self._lab.shell.jobs.start(JOB, work, reopened, self._lab.shell.complain, holds_keys=True)

    def grow(self, start: Tree | None = None, nodes: Ints | None = None, undoable: bool = True) -> None:
        """Grow all that is open, or only below `nodes`, showing the tree as it grows."""
        if (history := self._workspace.history) is None:
            return
        tree = start or history.tree
        whole = nodes is None or history.now.finished  # a branch alone does not prune the rest
        if undoable:
            history.push(tree, edited="" if tree.state[0] == State.OPEN else None)
        glimpses: list[Tree] = []

        def show(tree: Tree, finished: bool = False) -> None:
            if history is self._workspace.history:
                history.amend(tree, finished)
                self._workspace.tell("tree")

        def tick() -> None:
            if glimpses:
                show(glimpses.pop())

        def watch(tree: Tree) -> None:
            glimpses[:] = [_drawable(tree)]

        def finished(tree: Tree) -> None:
            show(tree, finished=whole)
            self.remember()

        quick = len(history.study.training) < AUTO_ROWS
        work = lambda progress: _drawable(history.study.finish(tree, progress, watch, nodes))  # noqa: E731
        self._lab.shell.jobs.start(JOB, work, finished, self._failed, tick, holds_keys=quick)
        self._workspace.tell("tree")

    def change(self, work: Callable[[Study, Tree, Progress], Tree], edited: str | None = BY_HAND) -> None:
        """One step of undo. With `edited=None` it is no change by hand, but only more growth."""
        if (history := self._workspace.history) is None:
            return
        study, tree = history.study, history.tree

        def changed(tree: Tree) -> None:
            history.push(tree, edited)
            self.moved()

        shell = self._lab.shell
        shell.jobs.start(
            JOB,
            lambda progress: _drawable(work(study, tree, progress)),
            changed,
            shell.complain,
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
        study, now, name = history.study, history.now, signature(history.study)
        if bool(now.edited) != (name in self._in_use):
            self._workspace.remember(IN_USE, sorted(self._in_use ^ {name}))
        if now.edited:
            self._workspace.choose("tree", request)
            self._lab.shell.save(f"tree {name}", lambda: keep(study, now))

    @property
    def _in_use(self) -> set[str]:
        return set(self._workspace.recall(IN_USE) or ())


def _drawable(tree: Tree) -> Tree:
    """Work out in the worker what drawing will ask for."""
    for name in ("preorder", "routes", "majority", "rows", "open", "height", "leaves", "training_correct"):
        getattr(tree, name)
    return tree
