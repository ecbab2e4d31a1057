"""The Text lab: search, the histogram of a phrase, n-grams and contrasts, and the scratchpad."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.widgets import Input

from whyso.errors import plural
from whyso.evaluation.splits import SplitPlan
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.text.corpus import Corpus
from whyso.text.keywords import Usage
from whyso.text.methods import MODEL_CHOICES, TextParams
from whyso.text.reading import open_corpus
from whyso.tui.lab import Lab, stylesheet
from whyso.tui.labs.text.histogram import HistogramPane, PhraseResult, look_up
from whyso.tui.labs.text.menus import choose_columns, choose_test
from whyso.tui.labs.text.phrases import PhrasesPane
from whyso.tui.labs.text.predicting import Predictor
from whyso.tui.labs.text.readers import matches_reader, mistakes_reader
from whyso.tui.labs.text.saving import label_file, save_model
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

# What `--resume` brings back, as it is before anything is done.
INITIAL_STATE = {
    "version": 1,
    "search": "",
    "scratchpad": "",
    "length": 2,
    "contrasts": False,
    "by": "group",
    "label": "",
}
MODEL_ACTIONS = ("write", "model", "score", "test", "mistakes", "save")  # they need ratings


class TextLab(Lab):
    NAME = "text"
    DEFAULT_CSS = stylesheet(__file__)
    # The foot bar shows as many as fit, in this order. The panes' borders show `w`, `/`, `W` and `e`.
    BINDINGS = [
        Binding(
            "c", "contrast", "compare", tooltip="Switch among n-grams, contrasts of groups and of labels"
        ),
        Binding("m", "model", "method", tooltip="Choose the method: auto, or bayes with a smoothing"),
        Binding("v", "score", "scores", tooltip="Score the model on held-out texts"),
        Binding("T", "test", "test", tooltip="Choose a test file, a hold-out or folds"),
        Binding("e", "export", "export", tooltip="Export a report, another file's predictions, or the model"),
        Binding("w", "write", "what if", tooltip="What if: write a text of your own in the scratchpad"),
        Binding("slash", "search", "find", tooltip="Go to the search field"),
        Binding("t", "columns", "target", tooltip="Choose the column to predict, the group and the text"),
        Binding("W", "mistakes", "wrong", tooltip="List the held-out texts that the model got most wrong"),
        Binding("ctrl+s", "save", "save", tooltip="Save the model, for 'whyso predict'", show=False),
        Binding("N", "notes", "notes", tooltip="Show how the file was read", show=False),
    ]
    MARKS = (
        ("+ −", "The word pulls the rating up, or down"),
        ("?", "The model never saw the word, so it counts for nothing"),
        ("pull", "How far a term moves the rating, in log odds; +0.7 doubles the odds"),
        ("95% range", "Where the true share probably lies, given how few texts there are"),
        ("them", "The share of that group's or label's texts that have the phrase"),
        ("others", "The phrase's share among the other texts"),
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        saved = self._saved_state()
        by = saved["by"] if saved["contrasts"] else None
        self.corpus: Corpus | None = None
        self.search = Search(self, str(saved["search"]))
        self.histogram = HistogramPane()
        self.phrases = PhrasesPane(self, int(saved["length"]), by, str(saved["label"]))
        self.scratchpad = Scratchpad(str(saved["scratchpad"]))
        self.why = WhyPane()
        self.predictor = Predictor(self, self.scratchpad, self.why)
        self.scratchpad.field.result_pane = self.why
        self.search.list.command = self._complete_command
        self.histogram.command = lambda: self._keywords_command(self.histogram.usage)
        self.phrases.command = lambda: self.phrases.command_for(self.request) if self.request else ""
        self.why.command = lambda: self._sentiment_command(text=self.scratchpad.field.value)

    def compose(self) -> ComposeResult:
        yield Container(
            self.search, self.histogram, Vertical(self.phrases, self.scratchpad), self.why, id="panes"
        )

    def on_mount(self) -> None:
        for pane in (self.search.list, self.histogram, self.phrases, self.why):
            pane.say("Reading…")

    def load(self, request: Request, progress: Progress) -> tuple[Corpus, Corpus | None]:
        corpus, test = open_corpus(request, progress, plan=SplitPlan(**plan_settings(request)))
        corpus.prepare()
        return corpus, test

    def loaded(self, result: tuple[Corpus, Corpus | None]) -> None:
        assert self.request
        corpus, test = result
        self.corpus = corpus
        self.set_caption(self.request.title, plural(len(corpus), corpus.noun))
        if len(corpus.notes) == 1:
            self.notify(corpus.notes[0])
        elif corpus.notes:
            self.notify(f"{len(corpus.notes)} notes on this file: esc, then N")
        self._show_model_panes(corpus.ratings is not None)
        self.search.use(corpus)
        self.phrases.use(corpus)
        params = TextParams.of(self.request.settings.get("model"), self.request.settings.get("smoothing"))
        self.predictor.use(corpus, test, params, SplitPlan(**self._plan_settings))
        self._start_as_asked()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action in MODEL_ACTIONS and self.corpus and self.corpus.ratings is None)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.scratchpad.field:
            self.predictor.predict()
        self._remember()

    def on_search_moved(self, event: Search.Moved) -> None:
        self._show_histogram(event.phrase)

    def on_search_chosen(self, event: Search.Chosen) -> None:
        self._read_phrase(event.phrase)

    def on_descendant_focus(self) -> None:
        if self.search.field.has_focus:
            self._show_histogram(self.search.phrase)
        elif self.phrases.has_focus and self.phrases.phrase:
            self._show_histogram(self.phrases.phrase)

    def on_pane_highlighted(self, event: Pane.Highlighted) -> None:
        phrase = self._phrase_in(event.pane)
        if phrase and event.pane.has_focus:
            self._show_histogram(phrase)
        self._remember()

    def on_pane_selected(self, event: Pane.Selected) -> None:
        if event.pane is self.why and self._open_versus():
            return
        phrase = self._phrase_in(event.pane)
        if phrase:
            self._read_phrase(phrase)
        elif event.pane is self.histogram and self.histogram.usage:
            self._read(self.histogram.usage, self.histogram.cell_name)

    def action_search(self) -> None:
        self.screen.set_focus(self.search.field)

    def action_write(self) -> None:
        self.screen.set_focus(self.scratchpad.field)

    def action_contrast(self) -> None:
        self.screen.set_focus(self.phrases)
        self.phrases.switch()

    def action_model(self) -> None:
        def switch(params: TextParams) -> None:
            self.change_settings(**asdict(params))
            self.predictor.switch(params)

        choices = [Choice(params, str(params), about) for params, about in MODEL_CHOICES.items()]
        self.ask(Chooser("Method", choices, start=[*MODEL_CHOICES].index(self.predictor.params)), switch)

    def action_score(self) -> None:
        def show(scored: "TextScore") -> None:
            command = self._sentiment_command(tests=True, **self._plan_settings)
            self.ask(TextDialog("Scores", partial(text_score_lines, scored), command=command))

        self.predictor.score(show)

    def action_mistakes(self) -> None:
        def show(scored: "TextScore") -> None:
            if scored.mistakes:
                command = self._sentiment_command(tests=True, mistakes=0, **self._plan_settings)
                self.ask(mistakes_reader(scored, command))
            else:
                self.notify(f"The model got all {plural(scored.score.rows, 'held-out text')} right.")

        self.predictor.score(show)

    def action_save(self) -> None:
        if self.request and self.corpus:
            save_model(self, self.corpus, self.predictor.model_work(), f"{self.request.stem}-text-model.json")

    def action_export(self) -> None:
        if self.scratchpad.field.value.strip():  # the report explains it
            self.require_done("train", "predict")
        choices: list[Choice[Callable[[], None]]] = [
            Choice(self._save_report, "report", "of the texts and the model, in HTML or Markdown"),
            Choice(self._label_file, "predictions", "another file of texts, each with its label, as CSV"),
            Choice(self.action_save, "model", "for whyso predict"),
        ]
        if self.check_action("save", ()):
            self.ask(Chooser("Export as", choices), lambda export: export())
        else:
            self._save_report()

    def action_columns(self) -> None:
        if self.request and self.corpus:
            choose_columns(self, self.request, self.corpus)

    def action_test(self) -> None:
        if self.request:
            choose_test(self, self.request)

    def action_notes(self) -> None:
        notes = (self.corpus and self.corpus.notes) or ("Nothing about this file had to be guessed.",)

        def lines(width: int) -> list[Text]:
            return [each for note in notes for each in wrap(with_flags(note), width, indent=2)]

        self.ask(TextDialog("Notes", lines))

    @property
    def _plan_settings(self) -> dict[str, Any]:
        return plan_settings(self.request) if self.request else {}

    def _save_report(self) -> None:
        if self.request and self.corpus:
            phrases = [self.search.phrase] if self.search.field.value.strip() else []
            if self.histogram.usage:
                phrases.append(self.histogram.usage.phrase)
            make = partial(
                text_lab_report,
                self.request,
                self.corpus,
                self.predictor.params,
                phrases,
                self.why.prediction,
                self.predictor.score_work(),
            )
            save_report(self.shell, f"{self.request.stem}-text.html", make)

    def _label_file(self) -> None:
        if self.corpus:
            picker = FilePicker(self.shell.jobs, self.NAME, title="Texts to label")
            self.ask(picker, lambda pick: label_file(self, self.predictor.model_work(), pick[1]))

    def _show_model_panes(self, rated: bool) -> None:
        """The focus must not stay on a pane that is hidden, or come back to one."""
        hidden = () if rated else (self.why, self.scratchpad.field)
        if self.screen.focused in hidden:
            self.action_search()
        if self.last_focus in hidden:
            self.last_focus = self.search.field
        self.query_one("#panes").set_class(not rated, "unrated")
        self.refresh_bindings()

    def _start_as_asked(self) -> None:
        """Do what the command line's options ask for, such as `--text` or `--cv`."""
        texts = self.take_setting("text")
        if texts and self.check_action("write", ()):
            self.scratchpad.field.value = texts[-1]
            self.call_next(self.action_write)
        if self.take_setting("versus"):
            self.predictor.after_next_prediction = self._open_versus
        if self.take_setting("mistakes") is not None:
            self.action_mistakes()
        elif self._plan_settings.keys() - {"seed"}:
            self.predictor.score()

    def _open_versus(self) -> bool:
        """Whether it opened: only a scale has a second sum to show."""
        term, prediction = self.why.term, self.why.prediction
        if not (term and prediction and on_a_scale(prediction)):
            return False
        command = self._sentiment_command(text=prediction.text, versus=True)
        self.ask(Versus(prediction, term, command), self._read_phrase)
        return True

    def _phrase_in(self, pane: Pane) -> str | None:
        if pane is self.phrases:
            return self.phrases.phrase
        return self.why.term if pane is self.why else None

    def _show_histogram(self, phrase: str) -> None:
        corpus, pane = self.corpus, self.histogram
        if corpus:
            # The pane may not be laid out yet, so its height is worked out as the stylesheet does.
            height = int(self.screen.size.height * (0.41 if corpus.ratings else 1)) - 2
            self.run("histogram", lambda _: look_up(corpus, phrase, height), pane.present, pane=pane)

    def _read_phrase(self, phrase: str) -> None:
        def read(found: PhraseResult | None) -> None:
            if found:
                self._read(found.usage)

        corpus = self.corpus
        if corpus:
            self.run("read", lambda _: look_up(corpus, phrase), read)

    def _read(self, usage: Usage, cell: str | None = None) -> None:
        """List the texts that have a phrase: all, or those in one row of its histogram."""
        documents = usage.in_cell(cell) if cell else usage.documents
        if len(documents):
            command = self._keywords_command(usage, only=cell, show=0)
            self.ask(matches_reader(usage, documents, cell or "", command))
        else:
            where = " in this row" if cell else ""
            self.notify(f"No {usage.corpus.noun}{where} has “{usage.phrase}”.")

    def _saved_state(self) -> dict[str, Any]:
        return INITIAL_STATE | (self.workspace.recall(self.NAME) or {})

    def _remember(self) -> None:
        state = INITIAL_STATE | {
            "search": self.search.field.value,
            "scratchpad": self.scratchpad.field.value,
            "length": self.phrases.length,
            "contrasts": bool(self.phrases.by),
            "by": self.phrases.by or INITIAL_STATE["by"],
            "label": self.phrases.shown_label,
        }
        if state != self._saved_state():
            self.workspace.remember(self.NAME, state)

    def _command(self, *words: str, **settings: Any) -> str:
        return command_line(self.request, *words, **settings) if self.request else ""

    def _complete_command(self) -> str:
        typed = self.search.field.value
        # A space in front is ignored, and keeps a leading hyphen from making an option.
        command = self._command("complete", f" {typed}" if typed.startswith("-") else typed)
        return command and f"{command} -k {LISTED}"

    def _keywords_command(self, usage: Usage | None, **settings: Any) -> str:
        return self._command("keywords", usage.phrase, **settings) if usage else ""

    def _sentiment_command(self, **settings: Any) -> str:
        return self._command("sentiment", **asdict(self.predictor.params), **settings)
