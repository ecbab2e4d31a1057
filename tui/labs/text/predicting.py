"""The scratchpad's model: training, predicting, scoring, saving and labelling, each in a worker."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from whyso.evaluation.splits import SplitPlan
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.reading.sources import split_label
from whyso.saving import save_file
from whyso.text.corpus import Corpus
from whyso.text.methods import TextParams
from whyso.text.reading import open_texts
from whyso.tui.lab import Lab
from whyso.tui.labs.text.scratchpad import Scratchpad
from whyso.tui.labs.text.why import WhyPane
from whyso.tui.share import ask_path, save_as
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import hints, percent
from whyso.tui.views.safe import line

if TYPE_CHECKING:  # SciPy loads with the first model, after search already works
    from whyso.text.evaluation import TextScore
    from whyso.text.explanation import Prediction
    from whyso.text.labelling import Labelling
    from whyso.text.sentiment import SentimentModel

UNRATED = "These texts have no ratings or labels to learn from."


class Predictor:
    """Keeps each method's model and score, so that switching back is instant."""

    def __init__(self, lab: Lab, scratchpad: Scratchpad, why: WhyPane) -> None:
        self._lab, self._scratchpad, self._why = lab, scratchpad, why
        self.method, self._plan = TextParams(), SplitPlan()
        self.once_predicted: Callable[[], object] | None = None
        self._corpus: Corpus | None = None
        self._test: Corpus | None = None
        self._models: dict[TextParams, SentimentModel] = {}
        self._trials: dict[TextParams, TextScore] = {}

    def use(self, corpus: Corpus, test: Corpus | None, method: TextParams, plan: SplitPlan) -> None:
        self._corpus, self._test, self._plan, self._models, self._trials = corpus, test, plan, {}, {}
        self.switch(method)

    def switch(self, method: TextParams) -> None:
        self.method, corpus = method, self._corpus
        for job in ("train", "predict", "score", "save", "label"):
            self._lab.cancel(job)
        self._show_score()
        if method in self._models:
            self._trained(self._models[method])
        elif corpus and corpus.ratings is None:
            self._why.wait(UNRATED + (" Press t to name their column." if corpus.columns else ""))
            self._scratchpad.say("It needs texts with ratings or labels.")
        elif corpus:
            self._why.wait(f"Training {method}…")
            self._scratchpad.say("")
            self._lab.run("train", self._model(), self._trained, pane=self._why)

    def predict(self) -> None:
        if trained := self._models.get(self.method):
            from whyso.text.explanation import explain

            text = self._scratchpad.field.value
            self._lab.run("predict", lambda _: explain(trained, text), self._predicted, pane=self._why)

    def scoring(self) -> Callable[[Progress], "TextScore"]:
        """For a worker: the score on the test files, or else on the plan's splits."""
        corpus, test, method, model = self._corpus, self._test, self.method, self._model()
        plan, known = self._plan, self._trials.get(method)

        def work(progress: Progress) -> "TextScore":
            from whyso.text.evaluation import score_splits, score_test

            assert corpus
            if test is None:
                return known or score_splits(corpus, method, plan, progress, mistakes=True)
            return known or score_test(model(progress), corpus, test, progress, mistakes=True)

        return work

    def score(self, then: Callable[["TextScore"], object] = lambda trial: None) -> None:
        method = self.method

        def done(trial: "TextScore") -> None:
            self._trials[method] = trial
            self._show_score()
            then(trial)

        if method in self._trials:
            then(self._trials[method])
        elif self._corpus:
            self._lab.run("score", self.scoring(), done)

    def save(self, stem: str) -> None:
        """The dialog says what the file will hold of the texts, before it is written."""
        corpus, model = self._corpus, self._model()

        def work(progress: Progress) -> tuple[str, str]:
            from whyso.text.model_file import dumps
            from whyso.text.rare_terms import for_saving

            assert corpus
            saved, holds = for_saving(model(progress), corpus, progress)
            return dumps(saved), f"{holds.capitalize()}. 'whyso predict' labels files with it."

        if corpus:
            shell, name = self._lab.shell, f"{stem}-text-model.json"
            self._lab.run("save", work, lambda made: save_as(shell, name, lambda: made[0], hint=made[1]))

    def label(self, request: Request) -> None:
        """Read a file of texts, ask where its labelled copy goes, and write that."""
        shell, model = self._lab.shell, self._model()

        def read(progress: Progress) -> tuple["Labelling", tuple[str, ...]]:
            from whyso.text.labelling import Labelling

            trained = model(progress)
            rows = open_texts(request, trained.text_column, trained.ratings, progress)
            return Labelling(trained, rows), rows.notes

        def ask(labelling: "Labelling", notes: tuple[str, ...]) -> None:
            spared = [*shell.open_files(), *(Path(split_label(file)[1]) for file in request.files)]
            hint = with_flags("; ".join(("Each row gains its prediction, and why", *notes))) + "."
            name = f"{request.stem}-labelled.csv"
            ask_path(shell, "Save the labelled texts", name, partial(write, labelling), spared, hint)

        def write(labelling: "Labelling", path: Path) -> None:
            agreed = path.exists()
            shell.write(
                str(path),
                lambda it: save_file(path, map(str.encode, labelling.csv(it, why=True)), agreed=agreed),
                lambda _: shell.notify("; ".join((f"Saved {path}", *labelling.notes()))),
            )

        self._lab.run("label", read, lambda made: ask(*made))

    def _model(self) -> Callable[[Progress], "SentimentModel"]:
        """For a worker: the model of the present corpus and method, trained there if it is not ready."""
        corpus, method, trained = self._corpus, self.method, self._models.get(self.method)

        def model(progress: Progress) -> "SentimentModel":
            from whyso.text.sentiment import train

            assert corpus
            return trained or train(corpus, method, progress)

        return model

    def _trained(self, trained: "SentimentModel") -> None:
        self._models[trained.method] = trained
        self.predict()
        for note in trained.notes:
            self._lab.notify(note, severity="warning")
        if (self._trials or self._test) and not self._lab.running("score"):
            self.score()  # once one model has a score, each that follows gets its own to compare

    def _predicted(self, prediction: "Prediction") -> None:
        self._scratchpad.present(prediction)
        self._why.present(prediction)
        if then := self.once_predicted:
            self.once_predicted = None
            then()

    def _show_score(self) -> None:
        if trial := self._trials.get(self.method):
            score, where = trial.score, "test" if self._test else "held out"
            self._why.set_status(
                line(f"{where} {percent(score.accuracy)} · commonest {percent(score.baseline)}")
            )
        else:
            rated = self._corpus and self._corpus.ratings
            keys = hints(("m", "model"), ("v", "score"), ("x", "mistakes"), ("p", "label"))
            self._why.set_status(keys if rated else "")
