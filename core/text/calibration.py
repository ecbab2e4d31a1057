"""A small softmax regression that turns a few raw scores into honest probabilities.

Small products use `einsum`: on a busy machine, waking BLAS's threads costs far more than they save.
"""

from dataclasses import dataclass

import numpy as np

from whyso.arrays import Floats, Ints
from whyso.progress import Progress

MAX_STEPS = 30
SETTLED = 1e-3  # nats, over all rows


@dataclass(frozen=True, eq=False)
class Calibrator:
    """logit[class] = base[class] + Σ own[i] × the class's score i + Σ shared[j, class] × shared score j."""

    own: Floats
    shared: Floats
    base: Floats

    def apply(self, own: Floats, shared: Floats) -> Floats:
        """All but the base. `own` is [score, row, class] and `shared` is [row, score]."""
        blended: Floats = np.einsum("s,srk->rk", self.own.astype(own.dtype), own)
        blended += np.einsum("rs,sk->rk", shared, self.shared.astype(own.dtype))
        return blended


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1, keepdims=True))


def fit_calibrator(
    own: Floats, shared: Floats, classes: Ints, start: Calibrator, progress: Progress
) -> Calibrator:
    """Newton's method. A unit Gaussian prior keeps the weights near `start` when there are few rows."""
    rows, count = np.arange(len(classes)), own.shape[2]
    inputs = np.column_stack([shared, np.ones(len(classes))])
    origin = np.concatenate([start.own, start.shared.ravel(), start.base])

    def calibrator(values: Floats) -> Calibrator:
        by_class = values[len(own) :].reshape(-1, count)
        return Calibrator(values[: len(own)], by_class[:-1], by_class[-1])

    def cost(values: Floats) -> tuple[float, Floats]:
        trial = calibrator(values)
        probabilities = softmax(trial.apply(own, shared) + trial.base)
        return -np.log(probabilities[rows, classes] + 1e-300).sum() + (
            (values - origin) ** 2
        ).sum() / 2, probabilities

    values, (loss, probabilities) = origin, cost(origin)
    for _ in range(MAX_STEPS):
        progress.check()
        errors = probabilities.copy()
        errors[rows, classes] -= 1
        slopes = np.einsum("srk,rk->s", own, errors), np.einsum("rs,rk->sk", inputs, errors).ravel()
        slope = np.concatenate(slopes) + values - origin
        step = np.linalg.solve(_hessian(own, inputs, probabilities) + np.eye(len(values)), slope)
        if step @ slope < SETTLED:
            break
        while (tried := cost(values - step))[0] > loss:
            step /= 2
        values, (loss, probabilities) = values - step, tried
    return calibrator(values)


def _hessian(own: Floats, inputs: Floats, probabilities: Floats) -> Floats:
    """The Hessian of the log loss."""
    count, size = probabilities.shape[1], inputs.shape[1]
    centred = own - (own * probabilities).sum(2, keepdims=True)
    weighted = centred * probabilities
    spread = (inputs[:, :, None] * probabilities[:, None, :]).reshape(len(inputs), -1)
    by_class, every = -np.dot(spread.T, spread), np.arange(count)
    same = np.einsum("ri,rj->ij", inputs, spread).reshape(size, size, count)
    by_class.reshape(size, count, size, count)[:, every, :, every] += same.transpose(2, 0, 1)
    across = np.einsum("ri,srk->sik", inputs, weighted).reshape(len(own), -1)
    return np.block([[np.einsum("srk,trk->st", weighted, centred), across], [across.T, by_class]])
