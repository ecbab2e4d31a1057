"""The scratchpad's model: training, predicting and scoring, each in a worker."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from whyso.evaluation.splits import SplitPlan
from whyso.progress import Progress
from whyso.text.corpus import Corpus
from whyso.text.methods import TextParams
from whyso.tui.lab import Lab
from whyso.tui.labs.text.scratchpad import Scratchpad
from whyso.tui.labs.text.why import WhyPane
from whyso.tui.views.layout import hints, percent

# SciPy is slow to import, so workers import what needs it, after search already works.
if TYPE_CHECKING:
    from whyso.text.evaluation import TextScore
    from whyso.text.explanation import Prediction
    from whyso.text.sentiment import SentimentModel

TELLING_WORDS = 30
TellingWords = dict[str, list[str]]


class Predictor:
    """Keeps each model that was trained, and its score, so that switching back is instant."""

    def __init__(self, lab: Lab, scratchpad: Scratchpad, why: WhyPane) -> None:
        self._lab, self._scratchpad, self._why = lab, scratchpad, why
        self.params, self._plan = TextParams(), SplitPlan()
        self.after_next_prediction: Callable[[], object] | None = None
        self._corpus: Corpus | None = None
        self._test: Corpus | None = None
        self._models: dict[TextParams, SentimentModel] = {}
        self._telling_words: dict[TextParams, TellingWords] = {}
        self._scores: dict[TextParams, TextScore] = {}

    def use(self, corpus: Corpus, test: Corpus | None, params: TextParams, plan: SplitPlan) -> None:
        self._corpus, self._test, self._plan = corpus, test, plan
        self._models, self._telling_words, self._scores = {}, {}, {}
        self.switch(params)

    def switch(self, params: TextParams) -> None:
        self.params, corpus = params, self._corpus
        for job in ("train", "predict", "score", "save", "label"):
            self._lab.cancel(job)
        self._show_score()
        if corpus is None:
            return
        if corpus.ratings is None:
            self._why.wait("")
            self._scratchpad.lack_ratings(has_columns=bool(corpus.columns))
        elif params in self._models:
            self._model_ready()
        else:
            self._why.wait(f"Training {params}…")
            self._scratchpad.wait()
            self._train(corpus)

    def predict(self) -> None:
        trained, text = self._models.get(self.params), self._scratchpad.field.value
        if trained:
            from whyso.text.explanation import explain

            self._lab.run("predict", lambda _: explain(trained, text), self._predicted, pane=self._why)

    def model_work(self) -> Callable[[Progress], "SentimentModel"]:
        """For a worker: the present model, which is trained there if it is not ready."""
        corpus, params, ready = self._corpus, self.params, self._models.get(self.params)

        def work(progress: Progress) -> "SentimentModel":
            from whyso.text.sentiment import train

            assert corpus
            return ready or train(corpus, params, progress)

        return work

    def score_work(self) -> Callable[[Progress], "TextScore"]:
        """For a worker: the score on the test files, or else on the plan's splits."""
        corpus, test, params, plan = self._corpus, self._test, self.params, self._plan
        model, ready = self.model_work(), self._scores.get(params)

        def work(progress: Progress) -> "TextScore":
            from whyso.text.evaluation import score_splits, score_test

            assert corpus
            if test is None:
                return ready or score_splits(corpus, params, plan, progress, mistakes=True)
            return ready or score_test(model(progress), corpus, test, progress, mistakes=True)

        return work

    def score(self, then: Callable[["TextScore"], object] = lambda scored: None) -> None:
        def done(scored: "TextScore") -> None:
            self._scores[scored.params] = scored
            self._show_score()
            then(scored)

        if self.params in self._scores:
            then(self._scores[self.params])
        elif self._corpus:
            self._lab.run("score", self.score_work(), done)

    def _train(self, corpus: Corpus) -> None:
        params, model = self.params, self.model_work()

        def work(progress: Progress) -> tuple["SentimentModel", TellingWords]:
            from whyso.text.pulls import telling_words

            trained = model(progress)
            return trained, telling_words(trained, corpus.words, TELLING_WORDS)

        def done(made: tuple["SentimentModel", TellingWords]) -> None:
            self._models[params], self._telling_words[params] = made
            self._model_ready()

        self._lab.run("train", work, done, pane=self._why)

    def _model_ready(self) -> None:
        self.predict()
        for note in self._models[self.params].notes:
            self._lab.notify(note, severity="warning")
        if (self._scores or self._test) and not self._lab.running("score"):
            self.score()  # once one model has a score, each that follows gets its own to compare

    def _predicted(self, prediction: "Prediction") -> None:
        self._scratchpad.present(prediction)
        if prediction.text.strip():
            self._why.present(prediction)
        else:
            self._why.present_model(prediction, self._telling_words[self.params])
        then, self.after_next_prediction = self.after_next_prediction, None
        if then:
            then()

    def _show_score(self) -> None:
        if self.params not in self._scores:
            self._why.set_status(hints(("v", "scores"), ("W", "wrong"), ("e", "export")))
            return
        score = self._scores[self.params].score
        where = "test" if self._test else f"{self._plan.cv} folds" if self._plan.cv else "held out"
        self._why.set_status(f"{where}: {percent(score.accuracy)} right, guessing {percent(score.baseline)}")
