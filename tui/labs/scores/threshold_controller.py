"""The keys that choose a threshold, and hand it to the tree."""

from typing import Any

from whyso.errors import UserError
from whyso.evaluation.thresholds import EQUAL_COSTS, Costs, Thresholds
from whyso.tui.labs.scores.panes import ThresholdPane
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.views.threshold import show_costs


class ThresholdController:
    """With more than two classes a threshold can be tried on one against the rest, but never used."""

    def __init__(self, lab: TreeEditingLab, pane: ThresholdPane) -> None:
        self._lab, self._pane = lab, pane
        self._earlier: list[tuple[dict[str, Any], Costs]] = []  # the settings and costs before each change

    @property
    def costs(self) -> Costs | None:
        """Those that the learners' lines are priced at. Equal costs would only repeat the accuracy."""
        return self._pane.costs if self._two_classes and self._pane.costs != EQUAL_COSTS else None

    @property
    def tried(self) -> float | None:
        """The threshold on screen, if it could be used and is not."""
        return self._pane.tried if self._two_classes else None

    def reset(self) -> None:
        self._earlier.clear()
        self._pane.costs = EQUAL_COSTS

    def set_costs(self, costs: Costs) -> None:
        """As `--cost` does, this sets the threshold too."""
        if self._two_classes:
            self._decide_by(costs, cost=None if costs == EQUAL_COSTS else show_costs(costs))
        else:
            self._pane.costs = costs

    def take_cheapest(self, thresholds: Thresholds, learner: str, is_tree: bool) -> None:
        self._pane.tried = cheapest = thresholds.cheapest(self._pane.costs)
        notify, chosen = self._lab.notify, thresholds.at(cheapest).chosen
        if not self._two_classes:
            notify("That is the cheapest for this class against the rest; m chooses another.")
        elif chosen in (0, 1):
            whom = "every row" if chosen else "no row"
            notify(f"It is cheapest to call {whom} positive, which takes no learner. Y uses it anyway.")
        elif is_tree:
            self.apply()
        else:
            notify(f"That is the cheapest for {learner}; the tree keeps its own.")

    def apply(self) -> None:
        if not self._two_classes:
            raise UserError("a tree answers by a threshold only with two classes; t chooses another target")
        threshold = self._pane.value
        self._decide_by(self._pane.costs, threshold=threshold)
        self._lab.notify(f"The Tree lab, the model and the exports now use {threshold:g}. u undoes this.")

    def undo(self) -> None:
        if self._earlier:
            settings, self._pane.costs = self._earlier.pop()
            self._lab.apply_settings(**settings)
        else:
            self._lab.notify("Nothing to undo.", severity="warning")

    def _decide_by(self, costs: Costs, threshold: float | None = None, cost: str | None = None) -> None:
        settings = self._lab.trees.request.settings
        before = {name: settings.get(name) for name in ("threshold", "cost")}
        self._earlier.append((before, self._pane.costs))
        self._pane.costs = costs
        self._lab.apply_settings(threshold=threshold, cost=cost)

    @property
    def _two_classes(self) -> bool:
        dataset = self._lab.opened.dataset if self._lab.opened else None
        return dataset is not None and len(dataset.target.labels) == 2
