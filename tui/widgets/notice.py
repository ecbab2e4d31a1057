"""What stands in a lab's place while it has nothing of the user's to show."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text
from textual.binding import Binding

from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import wrap
from whyso.tui.views.safe import line
from whyso.tui.widgets.pane import Pane


@dataclass(frozen=True)
class Notice:
    title: str
    reason: str = ""
    retry: Callable[[], object] | None = None


class NoticePane(Pane):
    """Under the reason, it lists what the user can do about it."""

    BINDINGS = [Binding("enter", "select", "choose", tooltip="Do what the line under the cursor says")]

    def __init__(self, open_sample: Callable[[], object], open_file: Callable[[], object]) -> None:
        super().__init__("No data", id="notice")
        self.display = self.can_focus = False  # the first focus would go to it even so, and keys with it
        self._always = {
            "Open this lab's sample, which is made up": open_sample,
            "Open another file": open_file,
        }
        self._ways: list[tuple[str, Callable[[], object]]] = []

    def present(self, notice: Notice) -> None:
        def why(width: int) -> list[Text]:
            return [line(), *wrap(f"Why: {with_flags(notice.reason)}.", width), line()] if ways else []

        ways = self._ways = [*self._always.items()] if notice.reason else []
        if notice.retry:
            ways.append(("Try this file here all the same", notice.retry))
        self.set_title(notice.title)
        self.show_rows(len(ways), lambda index, width: line(ways[index][0]), header=why, cursor=0)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "select" or bool(self._ways)

    def action_select(self) -> None:
        _, take = self._ways[self.cursor]
        take()
