"""The ways to model ratings. The command line reads these names without importing NumPy."""

from dataclasses import dataclass

from whyso.errors import UserError, not_found

MODELS = ("auto", "bayes")
SMOOTHINGS = ("laplace", "plus-one", "none")


@dataclass(frozen=True)
class TextParams:
    model: str = "auto"
    smoothing: str | None = None

    @classmethod
    def of(cls, model: str | None, smoothing: str | None) -> "TextParams":
        for name, value, known in (("`model`", model, MODELS), ("`smoothing`", smoothing, SMOOTHINGS)):
            if value is not None and value not in known:
                raise not_found(name, str(value), known)
        if model == "auto" and smoothing:
            raise UserError("`smoothing` is for `model=bayes`; auto sets its own")
        return cls("bayes", smoothing or "laplace") if model == "bayes" or smoothing else cls()

    def __str__(self) -> str:
        return f"{self.model}, {self.smoothing}" if self.smoothing else self.model


METHODS = {
    TextParams(): "words and pairs; the most accurate",
    TextParams("bayes", "laplace"): "(count + 1) / (class's words + vocabulary)",
    TextParams("bayes", "plus-one"): "(count + 1) / (class's words + 1)",
    TextParams("bayes", "none"): "count / class's words",
}
