"""The Text lab: search, the histogram of a phrase, n-grams and contrasts, and the scratchpad."""

from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from whyso.errors import plural
from whyso.evaluation.splits import SplitPlan
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.text.corpus import Corpus
from whyso.text.keywords import Usage
from whyso.text.methods import METHODS, TextParams
from whyso.text.reading import open_corpus
from whyso.tui.lab import Lab, stylesheet
from whyso.tui.labs.text.columns import choose_columns
from whyso.tui.labs.text.histogram import HistogramPane, look_up
from whyso.tui.labs.text.phrases import PhrasesPane
from whyso.tui.labs.text.predicting import UNRATED, Predictor
from whyso.tui.labs.text.readers import matches, mistakes
from whyso.tui.labs.text.scratchpad import Scratchpad
from whyso.tui.labs.text.search import LISTED, Search
from whyso.tui.labs.text.why import Versus, WhyPane
from whyso.tui.reports.text import text_lab_report
from whyso.tui.share import save_report
from whyso.tui.views.flags import command_line, plan_settings, with_flags
from whyso.tui.views.layout import wrap
from whyso.tui.views.ledger import on_a_scale
from whyso.tui.views.text_scores import text_score_lines
from whyso.tui.widgets.dialogs import Choice, Chooser, TextDialog
from whyso.tui.widgets.pane import Pane
from whyso.tui.widgets.picker import FilePicker
from whyso.workspace.workspace import Workspace

if TYPE_CHECKING:
    from whyso.text.evaluation import TextScore

FRESH = {
    "version": 1,
    "search": "",
    "scratchpad": "",
    "length": 2,
    "contrasts": False,
    "by": "group",
    "label": "",
}


class TextLab(Lab):
    NAME = "text"
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS = [
        Binding("slash", "search", "find", tooltip="Go to the search field"),
        Binding("w", "write", "write", tooltip="Go to the scratchpad"),
        Binding(
            "c", "contrast", "contrasts", tooltip="Switch among n-grams, contrasts of groups and of labels"
        ),
        Binding("m", "model", "model", tooltip="Choose the model: auto, or bayes with a smoothing"),
        Binding("v", "score", "score", tooltip="Score the model on held-out texts"),
        Binding("e", "export", "report", tooltip="Save a report of the texts, in HTML or Markdown"),
        Binding("x", "mistakes", "mistakes", tooltip="List the held-out texts that the model got most wrong"),
        Binding(
            "p", "label", "label a file", tooltip="Label a file of texts with the model, and save it as CSV"
        ),
        Binding("ctrl+s", "save", "save", tooltip="Save the model, for 'whyso predict'", show=False),
        Binding("t", "columns", "columns", tooltip="Choose the rating, group and text columns"),
        Binding("T", "test", "test file", tooltip="Choose a test file to score on", show=False),
        Binding("N", "notes", "notes", tooltip="Show how the file was read", show=False),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        saved = FRESH | (workspace.recall(self.NAME) or {})
        self.corpus: Corpus | None = None
        self.search, self.histogram = Search(self, str(saved["search"])), HistogramPane()
        by = str(saved["by"]) if saved["contrasts"] else None
        self.phrases = PhrasesPane(self, int(str(saved["length"])), by, str(saved["label"]))
        self.scratchpad, self.why = Scratchpad(str(saved["scratchpad"])), WhyPane()
        self.predictor = Predictor(self, self.scratchpad, self.why)
        self.scratchpad.field.result_pane = self.why
        self.search.list.command = self._complete_command
        self.histogram.command = lambda: self._keywords_command(self.histogram.usage)
        self.phrases.command = lambda: self.phrases.reproduce(self.request) if self.request else ""
        self.why.command = lambda: self._sentiment_command(text=self.scratchpad.field.value)

    def compose(self) -> ComposeResult:
        yield Horizontal(self.search, self.histogram, id="upper")
        yield Horizontal(Vertical(self.phrases, self.scratchpad), self.why, id="lower")

    def on_mount(self) -> None:
        for pane in (self.search.list, self.histogram, self.phrases, self.why):
            pane.say("Reading…")

    def load(self, request: Request, progress: Progress) -> tuple[Corpus, Corpus | None]:
        corpus, test = open_corpus(request, progress, plan=SplitPlan(**plan_settings(request)))
        corpus.prepare()
        return corpus, test

    def loaded(self, result: tuple[Corpus, Corpus | None]) -> None:
        assert self.request
        corpus, settings = result[0], self.request.settings
        self.corpus = corpus
        self.set_caption(self.request.title, plural(len(corpus), corpus.noun))
        if corpus.notes:
            self.notify(
                corpus.notes[0]
                if len(corpus.notes) == 1
                else f"{len(corpus.notes)} notes on this file: esc, then N"
            )
        self.search.use(corpus)
        self.phrases.use(corpus)
        method = TextParams.of(settings.get("model"), settings.get("smoothing"))
        self.predictor.use(*result, method, SplitPlan(**self._plan_settings))
        self._start_as_asked()

    def _start_as_asked(self) -> None:
        """Act on the command line's options that are no lasting settings."""
        if texts := self.take_setting("text"):
            self.scratchpad.field.value = texts[-1]
            self.call_next(self.action_write)
        if self.take_setting("versus"):
            self.predictor.once_predicted = self._open_versus
        if self.take_setting("mistakes") is not None:
            self.action_mistakes()
        elif self._plan_settings.keys() - {"seed"}:
            self.predictor.score()

    def _open_versus(self) -> bool:
        phrase, prediction = self.why.term, self.why.prediction
        if not (phrase and prediction and on_a_scale(prediction)):
            return False
        command = self._sentiment_command(text=prediction.text, versus=True)
        self.ask(Versus(prediction, phrase, command), self._find)
        return True

    @property
    def _plan_settings(self) -> dict[str, Any]:
        return plan_settings(self.request) if self.request else {}

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.scratchpad.field:
            self.predictor.predict()
        self._remember()

    def on_search_moved(self, event: Search.Moved) -> None:
        self._follow(event.phrase)

    def on_search_chosen(self, event: Search.Chosen) -> None:
        self._find(event.phrase)

    def on_descendant_focus(self) -> None:
        if self.search.field.has_focus:
            self._follow(self.search.phrase)
        elif self.phrases.has_focus and self.phrases.phrase:
            self._follow(self.phrases.phrase)

    def on_pane_highlighted(self, event: Pane.Highlighted) -> None:
        if event.pane.has_focus and (phrase := self._phrase_in(event.pane)):
            self._follow(phrase)
        self._remember()

    def on_pane_selected(self, event: Pane.Selected) -> None:
        if event.pane is self.why and self._open_versus():
            return
        if phrase := self._phrase_in(event.pane):
            self._find(phrase)
        elif event.pane is self.histogram and self.histogram.usage:
            self._read(self.histogram.usage, self.histogram.usage.cells[event.index].name)

    def action_search(self) -> None:
        self.screen.set_focus(self.search.field)

    def action_write(self) -> None:
        self.screen.set_focus(self.scratchpad.field)

    def action_contrast(self) -> None:
        self.screen.set_focus(self.phrases)
        self.phrases.switch()

    def action_model(self) -> None:
        def switch(method: TextParams) -> None:
            self.change_settings(**asdict(method))
            self.predictor.switch(method)

        choices = [Choice(method, str(method), about) for method, about in METHODS.items()]
        self.ask(Chooser("Model", choices, start=[*METHODS].index(self.predictor.method)), switch)

    def action_score(self) -> None:
        def show(trial: "TextScore") -> None:
            command = self._sentiment_command(tests=True, **self._plan_settings)
            self.ask(TextDialog("Score", lambda width: text_score_lines(trial, width), command=command))

        self.predictor.score(show)

    def action_mistakes(self) -> None:
        def show(trial: "TextScore") -> None:
            if trial.mistakes:
                self.ask(
                    mistakes(trial, self._sentiment_command(tests=True, mistakes=0, **self._plan_settings))
                )
            else:
                self.notify(f"The model got all {plural(trial.score.rows, 'held-out text')} right.")

        self.predictor.score(show)

    def action_save(self) -> None:
        if self.request:
            self.predictor.save(self.request.stem)

    def action_export(self) -> None:
        if (request := self.request) and self.corpus:
            in_view = self.predictor.method, self.histogram.usage, self.why.prediction
            make = partial(text_lab_report, request, self.corpus, *in_view, self.predictor.scoring())
            save_report(self.shell, f"{request.stem}-text.html", make)

    def action_label(self) -> None:
        if self.corpus and self.corpus.ratings:
            picker = FilePicker(self.shell.jobs, self.NAME, title="Texts to label")
            self.ask(picker, lambda pick: self.predictor.label(pick[1]))
        elif self.corpus:
            self.notify(UNRATED)

    def action_columns(self) -> None:
        if self.request and self.corpus:
            choose_columns(self, self.request, self.corpus)

    def action_test(self) -> None:
        if request := self.request:
            unsplit = request.with_settings(**dict.fromkeys(self._plan_settings))
            self.pick_test_file(lambda pick: self.open(replace(unsplit, tests=pick[1].files)))

    def action_notes(self) -> None:
        notes = (self.corpus and self.corpus.notes) or ("Nothing about this file had to be guessed.",)
        self.ask(
            TextDialog(
                "Notes", lambda width: [each for note in notes for each in wrap(with_flags(note), width, 2)]
            )
        )

    def _phrase_in(self, pane: Pane) -> str | None:
        return self.phrases.phrase if pane is self.phrases else self.why.term if pane is self.why else None

    def _follow(self, phrase: str) -> None:
        if corpus := self.corpus:
            self.run(
                "histogram", lambda _: look_up(corpus, phrase), self.histogram.present, pane=self.histogram
            )

    def _find(self, phrase: str) -> None:
        if corpus := self.corpus:
            self.run(
                "read", lambda _: look_up(corpus, phrase), lambda it: self._read(it.usage) if it else None
            )

    def _read(self, usage: Usage, cell: str | None = None) -> None:
        documents = usage.in_cell(cell) if cell else usage.documents
        if len(documents):
            self.ask(matches(usage, documents, cell or "", self._keywords_command(usage, only=cell, show=0)))
        else:
            self.notify(f"No {usage.corpus.noun} {'in this row ' * bool(cell)}has “{usage.phrase}”.")

    def _remember(self) -> None:
        phrases = self.phrases
        typed = {"search": self.search.field.value, "scratchpad": self.scratchpad.field.value}
        state = (
            FRESH | typed | {"length": phrases.length, "contrasts": bool(phrases.by), "label": phrases.marked}
        )
        state["by"] = phrases.by or FRESH["by"]
        if state != FRESH | (self.workspace.recall(self.NAME) or {}):
            self.workspace.remember(self.NAME, state)

    def _command(self, *words: str, **settings: Any) -> str:
        return command_line(self.request, *words, **settings) if self.request else ""

    def _complete_command(self) -> str:
        typed = self.search.field.value
        # A space in front is ignored, and keeps a leading hyphen from making an option.
        command = self._command("complete", " " * typed.startswith("-") + typed)
        return command and f"{command} -k {LISTED}"

    def _keywords_command(self, usage: Usage | None, **settings: Any) -> str:
        return self._command("keywords", usage.phrase, **settings) if usage else ""

    def _sentiment_command(self, **settings: Any) -> str:
        return self._command("sentiment", **asdict(self.predictor.method), **settings)
