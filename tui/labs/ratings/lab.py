"""The Ratings lab: its starting state, and the keys that choose a method, score it and export.

It stands on `AnsweringLab`, which fills the panes, and that on `EditingLab`, which owns the file.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from textual.binding import Binding
from textual.timer import Timer

from whyso.errors import UserError, plural
from whyso.progress import Progress
from whyso.ratings.editing.editor import RatingsEditor
from whyso.ratings.recommending.all_users import as_csv, recommend_all
from whyso.ratings.recommending.methods import METHODS, methods_for
from whyso.ratings.typed_edits import parse_edits, parse_rates
from whyso.reading.request import Request
from whyso.saving import save_file
from whyso.tui.lab import stylesheet
from whyso.tui.labs.ratings.answering import AnsweringLab
from whyso.tui.labs.ratings.question import Answer
from whyso.tui.labs.ratings.scores import score_all_methods, scores_dialog
from whyso.tui.reports.ratings import ratings_lab_report, scoring_options
from whyso.tui.share import ask_path, write_report
from whyso.tui.views.ratings import size
from whyso.tui.widgets.dialogs import Choice, Chooser
from whyso.tui.widgets.pane import Pane
from whyso.tui.widgets.report_prompt import Destination
from whyso.workspace.workspace import Workspace

COUNTS = (5, 10, 20, 50, 0)
RATER_COUNTS = (1, 2, 3, 5, 10, 20, 40, 80)
RESTING_SECONDS = 0.5  # the cursor's place is stored once it has stayed this long


class RatingsLab(AnsweringLab):
    NAME = "ratings"
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS = [
        Binding("m", "method", "method", tooltip="Choose the method"),
        Binding("v", "score", "scores", tooltip="Score every method on held-out ratings, or stop"),
        Binding("T", "test_file", "test", tooltip="Score on a test file"),
        Binding("c", "compare", "compare", tooltip="Show the methods side by side, or one"),
        Binding(
            "i",
            "include_rated",
            "hide/show",
            tooltip="Rank rated items too, or not",
            show=False,
        ),
        Binding("K", "count", "how many", tooltip="Choose how many to recommend", show=False),
        Binding("R", "raters", "raters", tooltip="Choose how many raters pearson and cosine use", show=False),
        Binding("E", "export", "everyone", tooltip="Write every user's recommendations to a CSV file"),
    ]
    MARKS = (
        ("·", "not rated"),
        ("*", "edited or added, and not saved yet"),
        ("░", "a neighbour who disagrees"),
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._resting: Timer | None = None
        # From the command line. Each opens a working, and so waits for the first answer.
        self._opens_why = False
        self._opens_neighbour: str | None = None

    def loaded(self, result: RatingsEditor) -> None:
        super().loaded(result)
        place = self.workspace.recall("ratings") or {}
        if self.request and place.get("files") == self.request.to_json()["files"]:
            self.grid.go_to(*result.ratings.cell_of(place["user"], place["item"]))
        self.ratings_changed()
        self._start_as_asked(result)

    def ratings_changed(self) -> None:
        assert self.request
        self.set_caption(self.request.title + "*" * bool(self.grid.ratings.unsaved), size(self.grid.ratings))
        self.answer()

    def answered(self, answer: Answer) -> None:
        if name := self._opens_neighbour:
            self._opens_neighbour = None
            near = answer.neighbours
            self.open_dialog(self.neighbour_explainer(near, near.ratings.users.find("user", name)))
        elif self._opens_why:
            self._opens_why = not self.open_working(self.recommended)

    def save_report(self, to: Destination, form: str) -> None:
        _, request = self.opened()
        if self.grid.user is None:
            raise UserError("there is no user to report on yet")
        commands = self.command(tests=True, **scoring_options(request)), self.command()
        make = partial(ratings_lab_report, request, self.grid.ratings, self.grid.user, self.spec, commands)
        write_report(self.shell, to, form, make)

    def on_pane_highlighted(self, event: Pane.Highlighted) -> None:
        if event.pane is self.grid:
            if self._resting:
                self._resting.stop()
            self._resting = self.set_timer(RESTING_SECONDS, self._remember_place)

    def action_method(self) -> None:
        names = methods_for(self.grid.ratings.scale)
        choices = [Choice(name, name, METHODS[name]) for name in names]
        chooser = Chooser("Method", choices, start=names.index(self.spec.method))
        self.ask(chooser, lambda name: self._set(method=name, compare=None))

    def action_raters(self) -> None:
        title = "How many similar raters do pearson and cosine use?"
        self.ask(_count_chooser(title, RATER_COUNTS, self.spec.raters), lambda count: self._set(raters=count))

    def action_count(self) -> None:
        title = "How many recommendations?"
        self.ask(_count_chooser(title, COUNTS, self.spec.count), lambda count: self._set(k=count))

    def action_compare(self) -> None:
        self._set(compare=None if self.comparing else True)

    def action_include_rated(self) -> None:
        self._set(include_rated=None if self.spec.include_rated else True)
        self.notify("Rated items are ranked too" if self.spec.include_rated else "Rated items are left out")

    def action_score(self) -> None:
        if self.running("score"):
            self.cancel("score")
            self.notify("Scoring stopped")
            return
        editor, request = self.opened()
        ratings = editor.ratings
        work = partial(score_all_methods, request, editor.file, ratings)
        self.run("score", work, lambda result: self.ask(scores_dialog(request, ratings, result)))

    def action_test_file(self) -> None:
        def picked(pick: tuple[str, Request]) -> None:
            (_, request), (_, test) = self.opened(), pick
            request = request.with_settings(holdout=None, cv=None, time_column=None)
            self.workspace.choose(self.NAME, replace(request, tests=test.files))
            self.cancel("score")
            self.action_score()

        self.pick_test_file(picked)

    def action_export(self) -> None:
        editor, request = self.opened()
        ratings, spec = editor.ratings, self.spec

        def write(path: Path) -> None:
            agreed = path.exists()  # `ask_path` has asked about replacing it

            def work(progress: Progress) -> None:
                blocks = recommend_all(ratings, spec, None, progress)
                save_file(path, map(str.encode, as_csv(blocks)), agreed=agreed)

            self.shell.write(str(path), work, lambda _: self.notify(f"Saved {path}"))

        title = f"Save recommendations for {plural(len(ratings.users), 'user')} · {spec.method}"
        ask_path(self.shell, title, f"{request.stem}-recommendations.csv", write, self.shell.open_files())

    def _start_as_asked(self, editor: RatingsEditor) -> None:
        """Act on those options of the command line that are not lasting settings."""
        edits, user, rate = map(self.take_setting, ("edit", "user", "rate"))
        self._opens_why, self._opens_neighbour = (
            bool(self.take_setting("why")),
            self.take_setting("neighbour"),
        )
        # Everything is parsed before anything is applied, so that a mistake leaves no edit behind.
        wanted, name = parse_edits(editor.file, edits or ()), None
        if user or rate:
            name, rated = parse_rates(editor.file, editor.ratings.edited(*wanted), user, rate or ())
            wanted += rated
        before = editor.ratings
        for edit in wanted:
            editor.apply(edit)
        if editor.ratings is not before:
            self.on_ratings_grid_edited()
        if wanted:
            self.grid.go_to(*editor.ratings.cell_of(name or wanted[-1].user, wanted[-1].item))
            self.answer()

    def _set(self, **changes: Any) -> None:
        self.change_settings(**changes)
        self.answer()
        self.keep_focus()

    def _remember_place(self) -> None:
        if self.request and self.grid.cell:
            user, item = self.grid.names_at_cursor()
            self.workspace.remember(
                "ratings", {"files": self.request.to_json()["files"], "user": user, "item": item}
            )


def _count_chooser(title: str, counts: tuple[int, ...], current: int) -> Chooser[int]:
    choices = [Choice(count, str(count or "all")) for count in counts]
    return Chooser(title, choices, start=counts.index(current) if current in counts else 0)
