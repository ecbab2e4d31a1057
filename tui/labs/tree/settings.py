"""The dialog that says how the tree grows and answers."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from whyso.errors import UserError
from whyso.tables.dataset import Dataset
from whyso.trees.params import CONFIDENCE, CRITERIA, PRESETS, TreeParams, draw_seed
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.widgets.dialogs import Choice, Chooser, Prompt

MenuItem = Choice[Callable[[], object]]


def settings_of(params: TreeParams) -> dict[str, Any]:
    """The changes that give any request these parameters."""
    return dict.fromkeys(asdict(params)) | params.given()


def choose_method(lab: TreeEditingLab, params: TreeParams, dataset: Dataset) -> None:
    classes, grown_with = dataset.target.labels, params.for_rows(len(dataset))

    def apply(**changes: Any) -> None:
        changed = params.changed(**changes)
        usual = TreeParams(max_leaves=changed.max_leaves).for_rows(len(dataset)).preset
        if changes.get("preset") == usual:  # unnamed, as it was when the table opened
            changed = replace(changed, preset=None)
        seed = {"seed": None} if changed.is_random and not params.is_random and not params.seed else {}
        lab.apply_settings(**settings_of(changed) | seed)

    def option(name: str, value: Any, about: str) -> MenuItem:
        mark = "●" if getattr(grown_with, name) == value else "○"
        return Choice(partial(apply, **{name: value}), f"{mark} {value}", about)

    def switch(name: str, about: str) -> MenuItem:
        now = getattr(params, name)
        return Choice(partial(apply, **{name: not now}), f"{'●' if now else '○'} {name}", about)

    def typed(
        name: str, label: str, kind: Callable[[str], Any], usual: object = "none", hint: str = ""
    ) -> MenuItem:
        def parse(text: str) -> dict[str, Any]:
            try:
                change = {name: kind(text) if text else getattr(TreeParams(), name)}
            except ValueError:
                raise UserError(f"type a {'whole ' * (kind is int)}number, or nothing") from None
            params.changed(**change)  # which says what is wrong with it
            return change

        prompt = partial(Prompt, label.capitalize(), parse, hint=f"{hint}Leave it empty for the default.")
        now = usual if (value := getattr(params, name)) is None else value
        return Choice(lambda: lab.ask(prompt(), lambda change: apply(**change)), f"  {label}", f"now {now}")

    def choose_positive() -> None:
        choices = [Choice(label, label) for label in classes]
        lab.ask(Chooser("Whose rate matters?", choices), lambda label: apply(positive=label))

    presets = [name for name, preset in PRESETS.items() if classes or preset.numbers]
    steps: list[MenuItem] = [
        *(option("preset", name, PRESETS[name].about) for name in presets),
        *(
            option("criterion", name, f"rank by {about}")
            for name, about in CRITERIA.items()
            if classes or name != "gini"
        ),
        *[switch("balance", "weigh the classes equally")] * bool(classes),
        typed("max_depth", "depth limit", int),
        typed("min_leaf", "fewest rows in a leaf", int, grown_with.leaf_rows),
        typed("max_leaves", "most leaves", int),
    ]
    if params.algorithm.pruner == "pessimistic":
        steps += [typed("confidence", "confidence", float, CONFIDENCE), switch("unpruned", "do not prune")]
    if classes:
        steps.append(Choice(choose_positive, "  positive class", f"now {params.positive or 'the usual one'}"))
    if len(classes) == 2:
        steps.append(typed("threshold", "threshold", float, hint="Answer positive from this probability. "))
        steps.append(typed("cost", "costs", str, hint="Of a false positive and a false negative, as 1:9. "))
    steps += [
        typed("seed", "seed", int),
        Choice(lambda: apply(seed=draw_seed()), "  draw a new seed", "another random tree, or other folds"),
    ]
    lab.ask(
        Chooser("How to grow the tree", steps, start=presets.index(str(grown_with.preset))),
        lambda step: step(),
    )
