"""The dialogs that sum a tree up: its segments, and each attribute's importance."""

from rich.text import Text

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.trees.held_out import TestSet
from whyso.trees.segments import importance, segment_count, segments
from whyso.trees.tree import Tree
from whyso.tui.jobs import UNTIL_DONE
from whyso.tui.lab import Lab
from whyso.tui.views import style
from whyso.tui.views.layout import wrap
from whyso.tui.views.safe import line
from whyso.tui.views.segments import importance_lines, importance_note, segment_lines, segment_note
from whyso.tui.widgets.dialogs import TextDialog, laid_out
from whyso.tui.widgets.pane import Lines

LISTED_SEGMENTS = 200


def show_segments(lab: Lab, tree: Tree, target: str, held: TestSet | None, command: str) -> None:
    screen_width = lab.app.size.width

    def work(progress: Progress) -> Lines:
        progress.report("Listing the segments")
        listed, note = segments(tree, held, most=LISTED_SEGMENTS), segment_note(tree)
        if more := segment_count(tree) - len(listed):
            where = "; y gives the command that lists all" if command else ""
            note = f"There are {more:,} more{where}. {note}"
        return laid_out(
            lambda width: _with_note(segment_lines(tree, listed, target, width), note, width), screen_width
        )

    def show(lines: Lines) -> None:
        lab.ask(TextDialog("Segments", lines, command=command))

    lab.run("segments", work, show, holds_keys=UNTIL_DONE)


def show_importance(lab: Lab, tree: Tree, criterion: str, command: str) -> None:
    screen_width = lab.app.size.width

    def work(progress: Progress) -> Lines:
        if not (shares := importance(tree, criterion)):
            raise UserError("no attribute is important yet: the tree has no split that gains anything")
        note = importance_note(shares)
        return laid_out(lambda width: _with_note(importance_lines(shares, width), note, width), screen_width)

    def show(lines: Lines) -> None:
        lab.ask(TextDialog("Importance", lines, command=command))

    lab.run("importance", work, show, holds_keys=UNTIL_DONE)


def _with_note(lines: list[Text], note: str, width: int) -> list[Text]:
    return [*lines, line(), *wrap((note, style.MUTED), width)]
