"""What stands in a lab's place while it has nothing of the user's to show."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text
from textual.binding import Binding

from whyso.tui.views import style
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import fit, wrap
from whyso.tui.views.safe import line
from whyso.tui.widgets.pane import Pane

KEY_WIDTH = 7


@dataclass(frozen=True)
class Notice:
    title: str
    reason: str = ""
    retry: Callable[[], object] | None = None


class NoticePane(Pane):
    BINDINGS = [
        Binding("s", "sample", "sample", tooltip="Open this lab's made-up sample"),
        Binding("enter", "retry", "try it", tooltip="Try to read the file in this lab all the same"),
    ]

    def __init__(self, open_sample: Callable[[], object]) -> None:
        super().__init__("No data", cursor=False, id="notice")
        self.notice = Notice("")
        self.display = self.can_focus = False  # the first focus would go to it even so, and keys with it
        self._open_sample = open_sample

    def present(self, notice: Notice) -> None:
        self.notice = notice
        self.set_title(notice.title)
        self.show(self._lines_of_notice)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool({"retry": self.notice.retry, "sample": self.notice.reason}.get(action, True))

    def action_sample(self) -> None:
        self._open_sample()

    def action_retry(self) -> None:
        if self.notice.retry:
            self.notice.retry()

    def _lines_of_notice(self, width: int) -> list[Text]:
        notice = self.notice
        if not notice.reason:
            return []
        keys = [("o", "Open another file"), ("s", "Open this lab's sample, which is made up")]
        keys += [("enter", "Try this file here all the same")] * bool(notice.retry)
        lines = [line(), *wrap(f"Why: {with_flags(notice.reason)}.", width), line()]
        for key, phrase in keys:
            for i, part in enumerate(wrap(phrase, width - KEY_WIDTH)):
                lines.append(line(fit(("" if i else key, style.KEY), KEY_WIDTH), part))
        return lines
