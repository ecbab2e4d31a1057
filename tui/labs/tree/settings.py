"""The dialog that says how the tree grows."""

from collections.abc import Callable
from functools import partial
from typing import Any

from whyso.errors import UserError
from whyso.trees.params import CRITERIA, PRESETS, TreeParams, draw_seed
from whyso.tui.shell import Shell
from whyso.tui.widgets.dialogs import Choice, Chooser, Prompt

MenuItem = Choice[Callable[[], object]]


def choose_method(shell: Shell, params: TreeParams, apply: Callable[..., object]) -> None:
    def option(name: str, value: Any, label: str, about: str) -> MenuItem:
        return Choice(
            partial(apply, **{name: value}),
            f"{'●' if getattr(params, name) == value else '○'} {label}",
            about,
        )

    def number(name: str, label: str, least: int) -> MenuItem:
        def parse(typed: str) -> dict[str, int | None]:
            if typed and not (typed.isdecimal() and least <= int(typed) < 2**32):
                raise UserError(f"type a whole number from {least} up, or nothing")
            return {name: int(typed) if typed else None}

        prompt = partial(Prompt, label.capitalize(), parse, hint="Leave it empty for the default.")
        now = getattr(params, name)
        return Choice(
            lambda: shell.ask(prompt(), lambda change: apply(**change)),
            f"  {label}",
            f"now {'none' if now is None else now}",
        )

    steps: list[MenuItem] = [
        *(option("preset", name, name, preset.about) for name, preset in PRESETS.items()),
        *(option("criterion", name, name, f"rank splits by {about}") for name, about in CRITERIA.items()),
        Choice(
            partial(apply, balance=not params.balance or None),
            f"{'●' if params.balance else '○'} balance",
            "weigh the classes equally",
        ),
        number("max_depth", "depth limit", 0),
        number("min_leaf", "fewest rows in a leaf", 1),
        number("seed", "seed", 0),
        Choice(lambda: apply(seed=draw_seed()), "  draw a new seed", "another random tree, or other folds"),
    ]
    shell.ask(
        Chooser("How to grow the tree", steps, start=[*PRESETS].index(params.preset)), lambda step: step()
    )
