"""The grid of users and items, and the typing of a rating into it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding
from textual.message import Message

from whyso.errors import UserError
from whyso.ratings.editing.editor import RatingsEditor
from whyso.ratings.ratings import Ratings
from whyso.ratings.scale import MEANINGS, Scale
from whyso.tui.labs.ratings.headings import heading_height, heading_lines, heading_width
from whyso.tui.views import style
from whyso.tui.views.layout import fit, wrap
from whyso.tui.views.ratings import number, rating, sparsity, tint
from whyso.tui.views.safe import Part, line
from whyso.tui.widgets.grid import Grid, GridCells

UNSAVED = "*"
MIN_CELL_WIDTH = 3
MIN_LABEL_WIDTH, MAX_LABEL_WIDTH = 6, 16
MAX_CAPTION_LINES = 4
SAMPLED = 100  # names and ratings, from which the sizes of labels, headings and cells are judged
UNFINISHED = ("-", ".")  # a number cannot end in these


@dataclass(frozen=True)
class CellInput:
    """What has been typed into a cell so far."""

    cell: tuple[int, int]
    text: str
    applied: bool  # the text so far was a rating, and is in the grid already


class ItemFilter(NamedTuple):
    """The grid shows only the items that this user had rated when the filter was set."""

    user: str
    items: list[int]


class RatingsGrid(Grid):
    """A rating takes effect as it is typed, so that none is lost for want of an enter."""

    BINDINGS = [
        Binding(
            "1", "type('1')", "rate", key_display="0-9", tooltip="Type a rating; - starts a negative one"
        ),
        *(Binding(digit, f"type('{digit}')", show=False) for digit in "234567890"),
        Binding("minus", "type('-')", show=False),
        Binding("full_stop,comma", "type('.')", show=False),
        Binding(
            "left_square_bracket",
            "step(-1)",
            "−/+",
            key_display="[ ]",
            tooltip="Step the rating down or up the scale",
            show=False,
        ),
        Binding("right_square_bracket", "step(1)", show=False),
        Binding("x,delete,backspace", "clear", "remove", tooltip="Remove the rating", show=False),
        Binding("r", "only_rated", "rated", tooltip="Show only what this user has rated, or all", show=False),
        Binding("circumflex_accent", "across(-1000000000)", "first item", show=False),
        Binding("dollar_sign", "across(1000000000)", "last item", show=False),
        Binding("escape", "cancel_typing", show=False),
    ]

    class Edited(Message):
        """The editor's ratings changed."""

    def __init__(self) -> None:
        super().__init__("Ratings")
        self.editor: RatingsEditor | None = None
        self._filter: ItemFilter | None = None
        self._typing: CellInput | None = None
        self._caption = [line()]
        self._caption_height = 1  # as it was last laid out
        self._rating_width, self._heading_height = MIN_CELL_WIDTH, 1

    @property
    def ratings(self) -> Ratings:
        assert self.editor
        return self.editor.ratings

    @property
    def user(self) -> int | None:
        return self.cursor if self.editor and self.cursor < len(self.ratings.users) else None

    @property
    def item(self) -> int | None:
        return self._item(self.column) if self.editor and self.column < self._columns else None

    @property
    def cell(self) -> tuple[int, int] | None:
        return None if self.user is None or self.item is None else (self.user, self.item)

    def names_at_cursor(self) -> tuple[str | None, str | None]:
        """The user's and the item's names, which outlast a save where positions may not."""
        user, item = self.user, self.item
        return (
            None if user is None else self.ratings.users.names[user],
            None if item is None else self.ratings.items.names[item],
        )

    def show_editor(self, editor: RatingsEditor) -> None:
        self.editor, self._filter, self._typing = editor, None, None
        self.redraw((0, 0))

    def follow(self, user: int | None, item: int | None) -> None:
        """Keep the cursor on its cell after a save, which may have reordered users and items."""
        self._filter = self._typing = None
        self.redraw((self.cursor if user is None else user, self.column if item is None else item))

    def go_to(self, user: int | None, item: int | None) -> None:
        """Move the cursor. With `None` for the user it stays in its row, and for the item in its column."""
        if item is None:
            column = self.column
        elif self._filter and item in self._filter.items:
            column = self._filter.items.index(item)
        else:
            self._filter, column = None, item
        self._typing = None
        self.redraw((self.cursor if user is None else user, column))
        self.post_message(self.Highlighted(self, self.cursor))

    def redraw(self, at: tuple[int, int] | None = None) -> None:
        ratings, scale = self.ratings, self.ratings.scale
        if self._filter and self._filter.items[-1] >= len(ratings.items):  # an added item was undone
            self._filter = None
        given = ratings.matrix.by_user.data
        values = {scale.low, scale.high, *given[_sampled(len(given))].tolist()}
        self._rating_width = max(MIN_CELL_WIDTH, *(len(number(each)) for each in values))
        self._heading_height = heading_height([self._title_of(item) for item in _sampled(len(ratings.items))])
        longest = max((cell_len(ratings.user_name(user)) for user in _sampled(len(ratings.users))), default=0)
        cells = GridCells(
            rows=len(ratings.users),
            columns=self._columns,
            cell=self._cell,
            heading=self._heading,
            label=self._label,
            width=self._width,
            label_width=max(MIN_LABEL_WIDTH, min(longest + len(UNSAVED), MAX_LABEL_WIDTH)),
        )
        self.show_cells(cells, footer=self._caption_lines, at=at)
        self.set_title("Ratings", (" · ", style.MUTED), _legend(scale))
        filtered = f"only what {self._filter.user} rated · " if self._filter else ""
        unsaved = line((f"{ratings.unsaved:,} unsaved{UNSAVED}", style.WARNING), " · ")
        self.set_status(filtered, unsaved if ratings.unsaved else "", sparsity(ratings))

    def on_pane_highlighted(self) -> None:
        if self._typing and self._typing.cell != self.cell:
            self._typing = None
        self._caption_lines(self.text_width)
        if len(self._caption) == self._caption_height:
            self.refresh_rows(*range(self.top + self.page, self.top + self.page + len(self._caption)))
        else:
            self.relayout()

    def relayout(self) -> None:
        super().relayout()
        self._caption_height = len(self._caption)

    def action_select(self) -> None:
        if self._typing:
            self._typing = None
            self.redraw()
        else:
            super().action_select()

    def action_type(self, key: str) -> None:
        if not self.editor or not (cell := self.cell):
            return
        before = self._typing if self._typing and self._typing.cell == cell else CellInput(cell, "", False)
        try:
            value = self._typed_rating(text := before.text + key)
        except UserError as error:
            # 5 then 3 is a change of mind, and starts anew. 1 then 0, or - then 4, is a number off the scale.
            if not before.text or key in "0." or before.text.endswith(UNFINISHED):
                self._take_back()
                self.notify(str(error), severity="warning")
                return
            self._typing = None
            self.action_type(key)
            return
        applied = before.applied
        if not text.endswith(UNFINISHED):
            if applied:
                self.editor.undo(redoable=False)
            applied = self.editor.rate(*cell, value)
        self._typing = CellInput(cell, text, applied)
        self._edited()

    def action_step(self, direction: int) -> None:
        if cell := self.cell:
            self._rate(cell, self.ratings.scale.step(self.ratings.get(*cell), direction))

    def action_clear(self) -> None:
        if cell := self.cell:
            self._rate(cell, None)

    def action_cancel_typing(self) -> None:
        self._take_back()

    def action_only_rated(self) -> None:
        if (user := self.user) is None:
            return
        item, name, rated = self.item or 0, self.ratings.user_name(user), self.ratings.of_user(user)[0]
        if self._filter and self._filter.user == name:
            self._filter = None
        elif len(rated):
            self._filter, item = ItemFilter(name, rated.tolist()), int(rated.searchsorted(item))
        else:
            self.notify(f"{name} has rated nothing yet", severity="warning")
            return
        self.redraw((user, item))

    @property
    def _columns(self) -> int:
        return len(self._filter.items if self._filter else self.ratings.items)

    def _item(self, column: int) -> int:
        return self._filter.items[column] if self._filter else column

    def _typed_rating(self, text: str) -> float | None:
        """The rating that was typed. Raises if the text is neither one nor on the way to one."""
        assert self.editor
        scale = self.ratings.scale
        if text == "-" and scale.low >= 0:
            raise UserError(f"the scale {scale} has no negative ratings")
        try:
            value = float(text + "0" if text.endswith(UNFINISHED) else text)
        except ValueError:
            raise UserError(f"{text} is not a number") from None
        if text[0] == "0" and text[1:2].isdigit():
            raise UserError("a rating does not start with 0")
        if text.endswith(UNFINISHED):
            return None
        found = scale.rating(value + 0.0, self.editor.file.zero_is_rating)
        if found is not None:
            scale.check_step(found)
        return found

    def _rate(self, cell: tuple[int, int], value: float | None) -> None:
        assert self.editor
        self._typing = None
        self.editor.rate(*cell, value)
        self._edited()

    def _take_back(self) -> None:
        typing, self._typing = self._typing, None
        if self.editor and typing:
            if typing.applied and typing.cell == self.cell:
                self.editor.undo(redoable=False)
            self._edited()

    def _edited(self) -> None:
        self.redraw()
        self.post_message(self.Edited())

    def _label(self, user: int) -> Part:
        return self.ratings.user_name(user) + UNSAVED * (user >= len(self.ratings.matrix.users))

    def _title_of(self, item: int) -> str:
        return self.ratings.items.labels[item] + UNSAVED * (item >= len(self.ratings.matrix.items))

    def _heading_lines(self, column: int) -> tuple[str, ...]:
        return heading_lines(self._title_of(self._item(column)), self._heading_height)

    def _width(self, column: int) -> int:
        return max(self._rating_width, heading_width(self._heading_lines(column))) + len(UNSAVED)

    def _heading(self, column: int) -> Sequence[Part]:
        """A short heading stands on the last line, next to its ratings."""
        lines, width = self._heading_lines(column), self._width(column) - len(UNSAVED)
        return [""] * (self._heading_height - len(lines)) + [
            line(fit(each, width, ">"), " ") for each in lines
        ]

    def _cell(self, user: int, column: int) -> Part:
        ratings, cell = self.ratings, (user, self._item(column))
        if self._typing and self._typing.cell == cell and self._typing.text.endswith(UNFINISHED):
            return (self._typing.text.replace("-", "−") + "_", style.WARNING)
        value, mark = ratings.get(*cell), (UNSAVED if cell in ratings.changes else " ", style.WARNING)
        shown = ("·", style.MUTED) if value is None else (number(value), tint(value - ratings.scale.midpoint))
        return line(shown, mark)

    def _caption_lines(self, width: int) -> list[Text]:
        """It is always the same list, so that a move of the cursor can change it and redraw nothing else."""
        self._caption[:] = wrap(self._about_cell(), width)[:MAX_CAPTION_LINES]
        return self._caption

    def _about_cell(self) -> Text:
        if not self.editor or not self.cell:
            keys = [("a adds a user", self.user), ("A adds an item", self.item)]
            needed = " and ".join(key for key, position in keys if position is None)
            return line((f"Nothing to rate yet: {needed}.", style.WARNING))
        ratings, (user, item) = self.ratings, self.cell
        detail = was = ""
        if author := self.editor.file.author(item):
            detail = f", by {author}"
        elif ratings.items.title(item):
            detail = f" (id {ratings.items.names[item]})"
        if self.cell in ratings.changes:
            was = f" (was {rating(ratings.matrix.get(user, item), ratings.scale).plain})"
        return line(
            ratings.user_name(user),
            (" · ", style.MUTED),
            ratings.item_name(item),
            (detail, style.MUTED),
            ": ",
            rating(ratings.get(user, item), ratings.scale),
            (was, style.MUTED),
        )


def _sampled(count: int) -> list[int]:
    """Positions spread evenly over `count`, with the last, which may be a name that was just added."""
    return [*range(count - 1, -1, -(1 + count // SAMPLED))]


def _legend(scale: Scale) -> Text:
    if scale.has_words:
        return Text("  ").join(rating(value, scale) for value in MEANINGS)
    if scale.implicit:
        about = "1 likes, x clears"
    else:
        about = f"{number(scale.low)} to {number(scale.high)}, liked above {number(scale.midpoint)}"
    return line((f"users down, items across · {about}", style.MUTED))
