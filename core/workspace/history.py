"""The versions of a tree: the edits that made each, and undo."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.trees.experiment import Experiment
from whyso.trees.fit import Watcher
from whyso.trees.growth import root_only
from whyso.trees.tree import Tree
from whyso.workspace.edits import Cut, DrawRandom, Edit, Grow, Reopen, Split, apply_edit

UNDO_NODES = 5_000_000  # the oldest versions are forgotten once they hold more nodes than this


@dataclass(frozen=True)
class TreeVersion:
    tree: Tree
    edits: tuple[Edit, ...] = ()  # that made it from the root alone
    edited: str = ""  # how it differs from the fitted tree, such as "by hand"
    finished: bool = False  # whether growth ran to its end, pruning included

    @classmethod
    def start(cls, experiment: Experiment) -> "TreeVersion":
        return cls(root_only(experiment.training, experiment.params))

    def after(
        self, edit: Edit, experiment: Experiment, progress: Progress, watch: Watcher | None = None
    ) -> "TreeVersion":
        tree, edits = apply_edit(edit, self.tree, experiment, progress, watch), (*self.edits, edit)
        match edit:
            case Split() | Cut():
                return TreeVersion(tree, edits, "by hand")
            case DrawRandom(seed):
                return TreeVersion(tree, (edit,), f"random seed {seed}")
            case Reopen(path):
                return TreeVersion(tree, edits, self.edited, self.finished) if path else TreeVersion(tree)
            case Grow(path):  # growing one branch does not prune the rest
                return TreeVersion(tree, edits, self.edited, self.finished or not path)
        return TreeVersion(tree, edits, self.edited)


def replay(
    edits: Sequence[Edit], experiment: Experiment, progress: Progress
) -> tuple[TreeVersion, list[str]]:
    """The edits applied to these rows, and why any of them did not fit."""
    version, misfits = TreeVersion.start(experiment), []
    for edit in edits:
        try:
            version = version.after(edit, experiment, progress)
        except UserError as error:
            misfits.append(str(error))
    return version, misfits


@dataclass
class History:
    experiment: Experiment
    now: TreeVersion
    past: list[TreeVersion] = field(default_factory=list)
    future: list[TreeVersion] = field(default_factory=list)

    @property
    def tree(self) -> Tree:
        return self.now.tree

    @property
    def unfinished(self) -> bool:
        """Whether there is growing or pruning left to do."""
        return bool(len(self.tree.open)) or (self.experiment.prunes and not self.now.finished)

    @property
    def as_fitted(self) -> bool:
        """Whether this is the tree that `fit` gives, so that cross-validation describes it."""
        return not (self.now.edited or self.unfinished)

    @property
    def has_edits(self) -> bool:
        """Whether any version within reach of undo and redo was changed by hand."""
        return any(version.edited for version in (self.now, *self.past, *self.future))

    def push(self, version: TreeVersion) -> None:
        self.past.append(self.now)
        self.now, self.future = version, []
        while len(self.past) > 10 and sum(len(each.tree) for each in self.past) > UNDO_NODES:
            del self.past[0]

    def undo(self) -> bool:
        return self._move(self.past, self.future)

    def redo(self) -> bool:
        return self._move(self.future, self.past)

    def _move(self, source: list[TreeVersion], destination: list[TreeVersion]) -> bool:
        if not source:
            return False
        destination.append(self.now)
        self.now = source.pop()
        return True
