"""The texts that have a phrase: a line each, and the highlighted one in full."""

from functools import lru_cache

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from whyso.arrays import Ints
from whyso.errors import plural
from whyso.text.keywords import Usage
from whyso.tui.views import style
from whyso.tui.views.safe import line
from whyso.tui.views.text import LINE_REACH, clipped, match_lines, match_row, tag
from whyso.tui.widgets.dialogs import Dialog
from whyso.tui.widgets.pane import Pane


class Matches(Dialog[None]):
    DEFAULT_CSS = """
    Matches #matches { height: 2fr; }
    Matches #match { height: 1fr; }
    """
    BINDINGS = [Binding("q", "close")]

    def __init__(self, usage: Usage, documents: Ints, where: str, command: str) -> None:
        count = plural(len(documents), usage.corpus.noun)
        title = " · ".join(part for part in (f"“{clipped(usage.phrase)}”", where, count) if part)
        super().__init__(title, ("↑↓", "move"), ("tab", "scroll the text"), ("y", "copy"))
        self._usage, self._documents = usage, documents
        self.list, self.full = Pane(id="matches"), Pane(id="match", cursor=False)
        self.list.command = self.full.command = lambda: command

    def content(self) -> ComposeResult:
        yield from (self.list, self.full)

    def on_mount(self) -> None:
        @lru_cache(maxsize=256)
        def row(index: int, width: int) -> Text:
            usage, document = self._usage, self._documents[index]
            return match_row(tag(usage.corpus, document), usage.excerpt(document, LINE_REACH), width)

        self.add_class("large")
        self.list.show_rows(len(self._documents), row, cursor=0)
        self.on_pane_highlighted()

    def on_pane_highlighted(self) -> None:
        usage, row = self._usage, int(self._documents[self.list.cursor])

        def rule(width: int) -> list[Text]:
            return [
                line(
                    (
                        f"── {self.list.cursor + 1:,} of {len(self._documents):,} ".ljust(width, "─"),
                        style.MUTED,
                    )
                )
            ]

        self.full.show(lambda width: match_lines(usage, row, width), header=rule)
