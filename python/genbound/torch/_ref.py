"""gb.torch.ref"""

import copy
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import nn

from .. import _core, _foreign
from .._call import Front, Progress, warn
from .._errors import InputError
from .._result import Result
from . import _chance, _models
from ._examples import Examples, generators_of
from ._objective import Objective
from ._relabelled import relabelled


class RefResult(Result):
    """The JSON of `ref`, and what `gb.torch.measures` needs. A pickle keeps only the JSON.

    model: the one that was trained on the real labels.
    init: the `state_dict` that every training started from.
    """

    model: nn.Module
    init: dict[str, Any]


@dataclass
class Fit:
    """As FitOutcome in measure/foreign/learner_ref.hpp."""

    initial_loss: float
    final_loss: float
    batch_initial_loss: float
    accuracy: float


def _same_tensors(a: list[torch.Tensor], b: list[torch.Tensor]) -> bool:
    return len(a) == len(b) and all(torch.equal(x, y.to(x)) for x, y in zip(a, b, strict=True))


class Start:
    """Makes models that all have the same weights, and share none with the user's own."""

    def __init__(self, make_model: Any, examples: Examples, seed: int) -> None:
        self._examples, self._seed = examples, seed
        self.count = min(2, len(examples))
        self._make = (lambda: make_model) if isinstance(make_model, nn.Module) else make_model
        first, second = self._made(), self._made()
        memories = [_models.memory_of(_models.tensors_of(model)) for model in (first, second)]
        if memories[0] & memories[1]:
            self._make = lambda: _models.copy_of(first)
            second = self._made()
        self.name = _models.name_of(second)
        self.output = self._first_output(second)
        self.state = copy.deepcopy(second.state_dict())

    def _made(self) -> nn.Module:
        _chance.reseed(self._seed)
        model = self._make()
        if not isinstance(model, nn.Module):
            raise InputError(
                f"make_model= must return a torch.nn.Module, not {type(model).__name__}"
            )
        if not any(p.is_floating_point() for p in model.parameters()):
            raise InputError("the model has no parameters to train")
        return model

    def _first_output(self, model: nn.Module) -> Any:
        """This also gives lazy modules their weights."""
        like = next(p for p in model.parameters() if p.is_floating_point())
        inputs = _models.prepared(self._examples.inputs(0, self.count), like)
        with _models.evaluating(model):
            return _models.output_of(model, inputs)

    def model(self) -> nn.Module:
        model = self._made()
        self._first_output(model)
        model.load_state_dict(self.state)
        return model


@dataclass
class Trainings:
    """What python/binding/learners.cpp asks of a training function."""

    start: Start
    train: Callable[[nn.Module, Any], object]
    examples: Examples
    objective: Objective
    starts_by_batch: bool
    batch: int
    seed: int
    call: str

    def __post_init__(self) -> None:
        self.name, self.loss_name = self.start.name, self.objective.loss_name
        self.classes, self.labels = self.objective.classes, self.objective.values
        self.real_model: nn.Module
        self.real_initial_loss = self.real_final_loss = math.nan

    def fit(self, given: bytearray, run: int) -> Fit:
        values = np.frombuffer(given)
        labels = self.objective.batched(values)
        model = self.start.model()
        initial, by_batch = self._initial_losses(model, labels)
        before = [p.detach().clone() for p in model.parameters()]
        with _foreign.noting(_foreign.on_random_labels(self.classes) if run else None):
            model = self._trained(model, relabelled(self.examples, self.objective.stored(values)))
        has_moved = not _same_tensors(before, list(model.parameters()))
        with _models.evaluating(model):
            (final, accuracy), (on_real, _) = self.objective.scores(
                model, [labels, self.examples.labels], self.batch
            )
        if run == 0:
            self.real_model, self.real_initial_loss, self.real_final_loss = model, initial, final
            if not has_moved:
                warn(
                    "train= left the model's weights as they were; it must train the model that "
                    "it is given, with an optimizer made for that model, or return the one that "
                    "it trained"
                )
            elif 2 * (blind := self.objective.blind_loss()) < final < math.inf:
                warn(
                    f"the training on the real labels ends with a loss of {final:.3g}, and a blind "
                    f"guess has {blind:.3g}. If train= finds a lower one: {_models.AS_THEY_ARE}"
                )
        elif has_moved and not np.array_equal(values, self.labels):
            self._suspect_real_labels(model, initial, final, on_real)
        return Fit(by_batch if self.starts_by_batch else initial, final, by_batch, accuracy)

    def _initial_losses(self, model: nn.Module, labels: torch.Tensor) -> tuple[float, float]:
        """With batch norm's untrained statistics, and with each batch's."""
        losses = []
        for batch_statistics in (False, True) if _models.batch_norms(model) else (False,):
            with _models.evaluating(model, batch_statistics):
                losses.append(self.objective.scores(model, [labels], self.batch)[0][0])
        return losses[0], losses[-1]

    def _trained(self, model: nn.Module, dataset: Any) -> nn.Module:
        _chance.reseed(self.seed)
        # A loop may switch gradients off for good.
        with _chance.kept(generators_of(dataset)), torch.enable_grad():
            returned = self.train(model, dataset)
        return returned if isinstance(returned, nn.Module) else model

    def _least_honest_loss(self, initial: float, on_noise: float) -> float:
        """On the real labels, of a run whose loss on random ones went from `initial` to `on_noise`.

        A suspect run halves that loss, or gains more than chance and half the real run's gain.
        """
        unlearned = min(on_noise, self.real_initial_loss, self.objective.blind_loss())
        # The initial weights may happen to suit the real labels, and a short run keeps that lead.
        expected = min(unlearned, on_noise - (initial - self.real_initial_loss))
        beyond_chance = expected * (1 - 3 / math.sqrt(len(self.examples)))
        halfway = (expected + self.real_final_loss) / 2
        return max(unlearned / 2, min(beyond_chance, halfway, expected))

    def _suspect_real_labels(
        self, model: nn.Module, initial: float, on_noise: float, on_real: float
    ) -> None:
        advice = "it must read only the data set that it is given, and no earlier run's checkpoint"
        if _same_tensors(list(model.parameters()), list(self.real_model.parameters())):
            raise InputError(
                f"train= gives the same weights on random labels as on real ones; {advice}"
            )
        if on_real < self._least_honest_loss(initial, on_noise):
            warn(
                f"a training on random labels ends with a loss of {on_noise:.3g} on those and "
                f"{on_real:.3g} on the real ones, so train= may have used the real ones; {advice}"
            )


def ref(
    make_model: Callable[[], nn.Module],
    train: Callable[[Any, Any], object],
    dataset: Any,
    noise_repeats: int = 3,
    *,
    loss: Literal["cross-entropy", "mse"] | Callable[[Any, torch.Tensor], Any] | None = None,
    task: Literal["classify", "regress"] | None = None,
    initial_loss: Literal["eval", "batch"] = "eval",
    batch: int = 128,
    seed: int = 1,
    out: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> RefResult:
    """REF Complexity of your own training: once on the real labels, and then on random ones.

    make_model() returns a model. Every training starts from the same weights, and the same seed.
    train(model, dataset) is your loop. It trains that model, or returns the one that it trained.
        It gets the data set in the form that you gave, with the labels of its run.
    loss: of the outputs and the labels, in evaluation mode. By default the cross-entropy of logits,
        or to regress the mean squared error.
    task: by default, one output with more than two different labels is regressed.
    initial_loss: whether it uses batch norm's untrained statistics, or each batch's.
    batch: examples that are run at once for a loss.
    """
    for keyword, function in (("make_model", make_model), ("train", train)):
        if not callable(function):
            raise InputError(f"{keyword}= must be a function; it is a {type(function).__name__}")
    if not callable(loss):
        _foreign.one_of(loss, "loss", ("cross-entropy", "mse"))
    _foreign.one_of(task, "task", ("classify", "regress"))
    _foreign.one_of(initial_loss, "initial_loss", ("eval", "batch"))
    seed = _foreign.whole_number(seed, "seed", 0)
    batch = _foreign.whole_number(batch, "batch", 2)
    keywords = dict(noise_repeats=noise_repeats, seed=seed, out=out)
    given = _foreign.arguments(keywords)

    with _chance.seeded(seed), _chance.kept(generators_of(dataset)):
        examples = Examples(dataset, "dataset", seed)
        start = Start(make_model, examples, seed)
        objective = Objective(examples, start.output, start.count, loss, task)
        shown = dict(keywords, loss=objective.loss_name, task=task, initial_loss=initial_loss)
        call = _foreign.call_text("torch.ref", ["make_model", "train", "dataset"], shown)
        by_batch = initial_loss == "batch"
        trainings = Trainings(start, train, examples, objective, by_batch, batch, seed, call)
        with Front(_foreign.as_flags(keywords), progress) as front:
            result = RefResult(_core.ref_of_training(trainings, given, front), front)
    result.model, result.init = trainings.real_model, start.state
    return result
