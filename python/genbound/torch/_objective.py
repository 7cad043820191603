"""What a model learns from its labels, and its mean loss on them."""

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from .._errors import InputError
from . import _models
from ._examples import Examples, are_signs, class_numbers

Loss = str | Callable[[Any, torch.Tensor], Any]


def batches(examples: Examples, batch: int) -> Iterator[tuple[int, int]]:
    """The first example of each, and their number. A batch norm cannot take a last one alone."""
    starts = [*range(0, max(len(examples) - 1, 1), batch), len(examples)]
    return ((first, end - first) for first, end in zip(starts, starts[1:], strict=False))


def _own_loss(function: Callable[[Any, torch.Tensor], Any], output: Any, labels: Any) -> float:
    """A batch's mean."""
    is_pytorchs = str(getattr(function, "__module__", "")).startswith("torch.nn.")
    if is_pytorchs and torch.is_tensor(output) and output.numel() == labels.numel():
        # It would broadcast a column of outputs against a row of labels.
        labels = labels.reshape(output.shape).to(output)
    loss = torch.as_tensor(function(output, labels))
    if loss.numel() not in (1, len(labels)):
        raise InputError(
            "loss= must return a batch's mean loss, or a loss for each example; it returns the "
            f"shape {tuple(loss.shape)}"
        )
    is_sum = getattr(function, "reduction", None) == "sum"
    return float(loss.double().mean()) / (len(labels) if is_sum else 1)


class Objective:
    """`values` are the labels for C++: numbers to regress, or each one's place among the classes.

    `output` is the model's for the first `count` examples.
    """

    def __init__(
        self, examples: Examples, output: Any, count: int, loss: Loss | None, task: str | None
    ) -> None:
        self._examples = examples
        self._outputs = 0
        # A loss of the user's own may take any output.
        with suppress(InputError) if callable(loss) else nullcontext():
            logits = _models.logits_in(output, count)
            self._outputs = logits.shape[1]
        self._choose_task(task, callable(loss))
        self._loss = loss or ("cross-entropy" if self.classes else "mse")
        if callable(self._loss):
            self.loss_name = str(getattr(loss, "__name__", type(loss).__name__))
        else:
            self.loss_name = self._loss
            self._require_fitting_loss(logits, is_chosen=loss is not None)

    def _choose_task(self, task: str | None, has_own_loss: bool) -> None:
        labels = self._examples.labels
        rows = labels.reshape(len(labels), -1)
        numbers = rows[:, 0].double() if rows.shape[1] == 1 else class_numbers(labels)
        if numbers is None:
            raise InputError(
                "an example's label must be one number or a one-hot row, since REF draws random "
                f"ones; its shape is {tuple(labels.shape[1:])}"
            )
        if not numbers.isfinite().all():
            place = int((~numbers.isfinite()).nonzero()[0])
            raise InputError(f"the label of example {place} is {float(numbers[place])}")
        levels, firsts, codes = np.unique(numbers.numpy(), return_index=True, return_inverse=True)
        looks_like_classes = (
            len(levels) == 2
            or rows.shape[1] > 1
            or (self._outputs != 1 and not labels.is_floating_point())
            # With a loss of one's own, two outputs may be a mean and a variance.
            or (self._outputs > 1 and not has_own_loss)
            or bool(np.isin(levels, range(self._outputs)).all())
        )
        classifies = task == "classify" if task else looks_like_classes
        if not classifies and (
            rows.shape[1] > 1 or self._examples.stored_labels.dtype.kind in "OUS"
        ):
            raise InputError("task='regress' needs one number as each example's label")
        self.classes = len(levels) if classifies else 0
        self.values = np.array(codes if classifies else numbers.numpy(), dtype=np.float64)
        # An example of each class, whose label stands for it.
        self._firsts = firsts

    def _require_fitting_loss(self, logits: torch.Tensor, is_chosen: bool) -> None:
        advice = "give loss=, a function of its outputs and the labels"
        if not self.classes:
            if self._outputs > 1 or self._loss != "mse":
                raise InputError(
                    f"to regress, a model has one output and the loss 'mse'; or {advice}"
                )
            return
        if self._loss == "mse" and self._outputs == 1:
            return
        classes, most = class_numbers(self._examples.labels), max(self._outputs, 2)
        if self._outputs == 1 and are_signs(self._examples.labels):
            if not is_chosen:
                raise InputError(
                    "the labels are -1 and 1, so say what the model is trained by: "
                    "loss='cross-entropy' for the logistic loss, 'mse', or a function"
                )
        elif classes is None or classes.min() < 0 or classes.max() >= most:
            raise InputError(
                f"the model's {self._outputs} output(s) are for the classes 0 to {most - 1}, and "
                f"the labels are not all among those; {advice}"
            )
        if self._loss == "cross-entropy" and (squashing := _models.last_squashing(logits)):
            raise InputError(
                f"the model ends in {squashing}, so it returns probabilities; {advice}"
            )

    def blind_loss(self) -> float:
        """Of a guess that knows only the classes or the mean. Infinite if that is not known."""
        if self._loss == "cross-entropy":
            return math.log(max(self._outputs, 2))
        return float(self.values.var()) if self._loss == "mse" and not self.classes else math.inf

    def stored(self, values: NDArray[np.float64]) -> Any:
        """These labels, as the data set holds its own."""
        own = self._examples.stored_labels
        if self.classes:
            return own[self._firsts[values.astype(int)]]
        return values.astype(own.dtype if own.dtype.kind == "f" else np.float32).reshape(own.shape)

    def batched(self, values: NDArray[np.float64]) -> torch.Tensor:
        """These labels, as a loader gives them."""
        own = self._examples.labels
        if self.classes:
            return own[torch.from_numpy(self._firsts[values.astype(int)])]
        kind = own.dtype if own.is_floating_point() else torch.float32
        return torch.tensor(values).to(kind).reshape(own.shape)

    def scores(
        self, model: nn.Module, label_sets: list[torch.Tensor], batch: int
    ) -> list[tuple[float, float]]:
        """For each set of labels, the mean loss and the accuracy, which is NaN if it is unknown."""
        like = next(p for p in model.parameters() if p.is_floating_point())
        sums = np.zeros((len(label_sets), 2))
        with torch.no_grad():
            for first, count in batches(self._examples, batch):
                inputs = _models.prepared(self._examples.inputs(first, count), like)
                output = _models.output_of(model, inputs)
                for total, labels in zip(sums, label_sets, strict=True):
                    total += count * np.array(self._score(output, labels[first:][:count], like))
        return [(loss, accuracy) for loss, accuracy in (sums / len(self._examples)).tolist()]

    def _score(self, output: Any, labels: torch.Tensor, like: torch.Tensor) -> tuple[float, float]:
        if callable(self._loss):
            return _own_loss(self._loss, output, _models.prepared(labels, like)), math.nan
        logits = _models.logits_in(output, len(labels)).to("cpu", torch.float64)
        if logits.shape[1] != self._outputs:
            raise InputError(f"the model gave {self._outputs} outputs, and now {logits.shape[1]}")
        if self._outputs == 1:
            z, target = logits[:, 0], labels.reshape(-1).double()
            if self._loss == "mse":
                return float(functional.mse_loss(z, target)), math.nan
            target = (target > 0).double()
            loss, right = functional.binary_cross_entropy_with_logits(z, target), (z > 0) == target
        else:
            classes = labels.argmax(1) if labels[0].numel() > 1 else labels.reshape(-1).long()
            right = logits.argmax(1) == classes
            if self._loss == "mse":
                one_hot = functional.one_hot(classes, self._outputs).double()
                loss = functional.mse_loss(logits, one_hot)
            else:
                loss = functional.cross_entropy(logits, classes)
        return float(loss), float(right.double().mean())
