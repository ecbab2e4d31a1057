"""Every action that has a key, for the help panel and the palette.

A binding's `description` is its word or two at the foot of the screen, and its `tooltip` the full phrase.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.actions import parse
from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key

from whyso.tui.views import style
from whyso.tui.views.layout import fit, wrap
from whyso.tui.views.safe import line

SPELLED_OUT = ("space", "enter", "backspace", "delete", "tab")
MOVING = [
    ("↑↓←→ hjkl", "Move"),
    ("pgup pgdn", "Move by a page; home and end go to the ends"),
    ("tab", "Next pane"),
]
KEY_WIDTH = 11


@dataclass(frozen=True)
class Action:
    section: str
    node: DOMNode
    binding: Binding

    @property
    def applies(self) -> bool:
        """Some keys are for one state of their lab only."""
        _, name, parameters = parse(self.binding.action)
        return self.node.check_action(name, parameters) is not False

    @property
    def phrase(self) -> str:
        return self.binding.tooltip or self.binding.description.capitalize()


def key_name(binding: Binding) -> str:
    key = binding.key.split(",")[0]
    return binding.key_display or (key if key in SPELLED_OUT else format_key(key))


def actions_of(node: DOMNode, section: str) -> list[Action]:
    """Those that whyso itself declares on a widget."""
    declared = [
        vars(cls).get("BINDINGS", ()) for cls in type(node).__mro__ if cls.__module__.startswith("whyso.tui.")
    ]
    return [
        Action(section, node, binding) for bindings in declared for binding in bindings if binding.description
    ]


def help_lines(actions: Sequence[Action], marks: Sequence[tuple[str, str]], width: int) -> list[Text]:
    sections: dict[str, list[tuple[str, str]]] = {}
    for action in actions:
        sections.setdefault(action.section, []).append((key_name(action.binding), action.phrase))
    sections["Moving"] = MOVING
    if marks:
        sections["On screen"] = list(marks)
    lines = []
    for section, keys in sections.items():
        lines += [line(), line((section, style.STRONG))]
        for key, phrase in keys:
            first, *rest = wrap(phrase, width - KEY_WIDTH)
            lines += [
                line(fit((key, style.KEY), KEY_WIDTH), first),
                *(line(" " * KEY_WIDTH, each) for each in rest),
            ]
    return lines[1:]
