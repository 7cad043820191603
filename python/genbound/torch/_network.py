"""A copy of a user's model, with all that deep/measures/foreign_classifier.hpp asks of it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.overrides import TorchFunctionMode

from .._errors import InputError
from . import _models
from ._examples import Examples, are_signs, class_numbers
from ._layout import Layout, flattened
from ._structure import OF_LOGITS, PATHS, Structure
from ._trace import CASTS, Trace, name_of_function

# Enough to tell the batch's dimension from the classes', and to show dropout.
TRACED_EXAMPLES = 4


class _SummingPaths(TorchFunctionMode):
    """Keeps a model in float64, and leaves out the log_softmax that it may end in."""

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        result, name = function(*args, **kwargs or {}), name_of_function(function)
        narrows = name in CASTS and torch.is_tensor(result) and result.is_floating_point()
        return args[0].double() if narrows or name == "log_softmax" else result


def _working_copy(model: nn.Module) -> nn.Module:
    """In evaluation mode and at least fp32, with a gradient for every parameter."""
    parameters = list(model.parameters())
    if not any(p.is_floating_point() for p in parameters):
        raise InputError(
            "the model has no parameters of real numbers, so there is nothing to measure"
        )
    if any(isinstance(p, nn.UninitializedParameter) or p.is_meta for p in parameters):
        raise InputError("some of the model's parameters are lazy or on 'meta', and have no values")
    if any(p.is_complex() for p in parameters):
        raise InputError("the model has complex parameters, and the measures are for real ones")
    copy = _models.copy_of(model)
    if any(p.dtype in (torch.float16, torch.bfloat16) for p in parameters):
        copy.float()
    copy.eval()
    for parameter in copy.parameters():
        # A copy of a TorchScript module has parameters that are no leaves.
        parameter.detach_().requires_grad_(parameter.is_floating_point())
    return copy


def _labels_of(examples: Examples | None, outputs: int) -> NDArray[np.int32]:
    if examples is None:
        return np.zeros(0, np.int32)
    classes = class_numbers(examples.labels)
    if classes is None:
        raise InputError(
            f"the labels of {examples.keyword}= must be classes, as whole numbers or one-hot rows: "
            "the measures are a classifier's"
        )
    return (classes > 0 if outputs == 1 and are_signs(classes) else classes).int().numpy()


class Network:
    """The user's model is only read, so nothing that goes wrong here can change it."""

    def __init__(
        self,
        model: nn.Module,
        train: Examples,
        test: Examples | None,
        init: Mapping[str, Any] | None,
    ) -> None:
        self._train, self._test = train, test
        self._model = _working_copy(model)
        self.like = next(p for p in self._model.parameters() if p.is_floating_point())
        self._batch_logits = torch.zeros(0)
        self._one = _models.taken_by(self._model, train.inputs(0, 1))

        count = min(TRACED_EXAMPLES, len(train))
        inputs = train.inputs(0, count)
        trace = Trace(self._model, model, _models.prepared(inputs, self.like))
        logits = _models.logits_in(trace.output, count)
        if squashing := _models.last_squashing(logits):
            raise InputError(
                f"the model ends in {squashing}, so it returns probabilities; give it without that "
                "step, since the measures need logits"
            )
        self.outputs = logits.shape[1]
        self.train_labels, self.test_labels = (_labels_of(e, self.outputs) for e in (train, test))
        self.structure = Structure(self._model, trace)
        if not self.structure.matrices:
            raise InputError("none of the model's parameters is a matrix, so it has no layers")
        self._judge_by_running(inputs, logits)
        self.layout = Layout(self._model, self.structure)
        self.initial = (torch.zeros(0) if init is None else self.layout.values_in(init)).numpy()

    def _judge_by_running(self, inputs: Any, logits: torch.Tensor) -> None:
        state = torch.get_rng_state()
        again = self._run(inputs, len(logits))
        rounding = 1e-3 * float(logits.detach().abs().max())
        if not torch.equal(state, torch.get_rng_state()) and (again != logits).any():
            rounding = 0
        if ((again - logits).abs() > rounding).any():
            reason = (
                "the model's logits are random even in evaluation mode, as with dropout left on"
            )
            self.structure.rule_out(OF_LOGITS, reason)
            self.structure.notes.append(f"{reason}, so its losses and accuracies are one draw")
        if not again.requires_grad:
            self.structure.rule_out(("asam_sharpness",), "the model's logits have no gradient")
        if not (torch.is_tensor(self._one) and self._one.is_floating_point()):
            self.structure.rule_out(
                PATHS, "it needs an input of ones, as one tensor of real numbers"
            )

    def _run(self, inputs: Any, count: int) -> torch.Tensor:
        inputs = _models.prepared(inputs, self.like)
        return _models.logits_in(_models.output_of(self._model, inputs), count)

    def weights(self) -> NDArray[np.float32]:
        return self.layout.values().numpy()

    def load(self, weights: bytearray) -> None:
        self.layout.load(torch.frombuffer(weights, dtype=torch.float32))

    def logits(self, of_test: bool, first: int, count: int) -> NDArray[np.float32]:
        examples = self._test if of_test and self._test is not None else self._train
        with torch.no_grad():
            return flattened([self._run(examples.inputs(first, count), count)]).numpy()

    def batch_logits(self, first: int, count: int) -> NDArray[np.float32]:
        self._batch_logits = torch.zeros(0)
        with _models.evaluating(self._model, batch_statistics=True):
            for module in self._model.modules():
                # cuDNN has a recurrent layer's gradient only in training mode.
                if isinstance(module, nn.RNNBase):
                    module.training, module.dropout = True, 0.0
            self._batch_logits = self._run(self._train.inputs(first, count), count)
        return flattened([self._batch_logits]).numpy()

    def gradient(self, slopes: bytearray) -> NDArray[np.float32]:
        logits, parameters = self._batch_logits, self.layout.parameters
        given = torch.frombuffer(slopes, dtype=torch.float32).view(logits.shape).to(logits)
        found = torch.autograd.grad(logits, parameters, given, allow_unused=True)
        return flattened(
            [
                torch.zeros_like(p) if g is None else g.to_dense()
                for p, g in zip(parameters, found, strict=True)
            ]
        ).numpy()

    def logits_of_ones(self, values: bytearray) -> NDArray[np.float64]:
        model = _models.copy_of(self._model).to("cpu", torch.float64)
        self.layout.load(torch.frombuffer(values, dtype=torch.float64), model)
        ones = torch.ones(self._one.shape, dtype=torch.float64)
        try:
            with torch.no_grad(), _SummingPaths():
                output = model(ones)
        except RuntimeError:
            return np.zeros(0)
        return _models.logits_in(output, 1).double().contiguous().numpy()
