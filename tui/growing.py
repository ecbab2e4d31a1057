"""Keeps the workspace's tree in step with its table and settings, for the Tree and Bias labs alike."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Ints
from core.errors import UserError
from core.progress import Progress
from core.trees.history import BY_HAND, History, Version
from core.trees.model import Model, parse_model
from core.trees.recipe import AUTO_ROWS, Recipe, draw_seed
from core.trees.study import Study
from core.trees.tree import Tree

if TYPE_CHECKING:
    from tui.lab import Lab

JOB = "tree.grow"
SAVED = "tree"


class Growing:
    """Every change to the tree is told as the topic `tree`, and so is the end of its growth."""

    def __init__(self, lab: "Lab", failed: Callable[[UserError], object]) -> None:
        self._lab, self._workspace, self._failed = lab, lab.workspace, failed

    @property
    def busy(self) -> bool:
        return self._lab.shell.jobs.running(JOB)

    def ensure(self) -> None:
        """Plant and grow a tree, unless the one that is there fits the table and the settings."""
        opened, request, history = (
            self._workspace.table,
            self._workspace.table_request,
            self._workspace.history,
        )
        if opened is None or request is None:
            return
        if request.settings.get("preset") == "random" and "seed" not in request.settings:
            self._workspace.choose("tree", request := request.with_settings(seed=draw_seed()))
        wanted = Recipe.of(request.settings), request.settings.get("holdout")
        if history and (history.study.asked, history.study.holdout) == wanted:
            return
        saved = self._workspace.recall(SAVED)

        def plant(progress: Progress) -> History:
            study = Study.of(opened, request)
            if saved and saved.get("for") == _signature(study):
                tree = parse_model(saved["model"], "the saved tree").tree_for(study.training)
                return History(study, Version(_drawable(tree), saved["edited"]))
            return History(study, Version(study.seedling()))

        def planted(history: History) -> None:
            if opened is self._workspace.table:
                self._workspace.history = history
                if history.now.edited:
                    self._workspace.tell("tree")
                else:
                    self.grow(undoable=False)

        self._workspace.history = None
        self._lab.shell.jobs.start(JOB, plant, planted, self._failed, holds_keys=True)

    def grow(self, start: Tree | None = None, nodes: Ints | None = None, undoable: bool = True) -> None:
        """Grow all that is open, or only below `nodes`, showing the tree as it grows."""
        if (history := self._workspace.history) is None:
            return
        tree = start or history.tree
        if undoable:
            history.push(tree, edited=None if len(tree) > 1 else "")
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
            show(tree, finished=True)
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
        """A hand-grown tree outlives the app, and comes back whenever its table and settings do."""
        if (history := self._workspace.history) is None:
            return
        study, now, signature = history.study, history.now, _signature(history.study)
        if not now.edited and (self._workspace.recall(SAVED) or {}).get("for") != signature:
            return
        if (request := self._workspace.table_request) is not None:
            self._workspace.choose("tree", request)
        self._lab.shell.jobs.start(
            "tree.remember",
            lambda _: (
                {"for": signature, "edited": now.edited, "model": Model.of(study, now.tree).dumps()}
                if now.edited
                else None
            ),
            lambda state: self._workspace.remember(SAVED, state),
            self._lab.shell.complain,
        )


def _signature(study: Study) -> str:
    """All that decides which tree grows. Test files do not."""
    request = study.opened.request.to_json()
    counts = np.bincount(study.training.classes).tolist()
    return repr(
        [request["files"], sorted(request["options"].items()), asdict(study.asked), study.holdout, counts]
    )


def _drawable(tree: Tree) -> Tree:
    """Work out in the worker what drawing will ask for."""
    _ = (
        tree.preorder,
        tree.routes,
        tree.confidence,
        tree.majority,
        tree.rows,
        tree.open,
        tree.height,
        tree.leaves,
    )
    return tree
