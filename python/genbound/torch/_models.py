"""Copying and calling a user's model."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from .._errors import InputError
from ._examples import mapped

RESHAPING_NODES = ("View", "Squeeze", "Unsqueeze", "Reshape", "Select", "Clone", "ToCopy")


def unwrapped(model: nn.Module) -> nn.Module:
    """Without the wrappers of torch.compile and of parallel training."""
    if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return unwrapped(model.module)
    inner = model._modules.get("_orig_mod") if isinstance(model._modules, dict) else None
    return model if inner is None else unwrapped(inner)


def name_of(model: nn.Module) -> str:
    model = unwrapped(model)
    return str(getattr(model, "original_name", type(model).__name__))


def tensors_of(model: nn.Module) -> list[torch.Tensor]:
    return [*model.parameters(), *model.buffers()]


def copy_of(model: nn.Module) -> nn.Module:
    # Weight norm, pruning and a kept activation leave tensors that deepcopy refuses.
    memo = {
        id(value): value.detach().clone()
        for module in model.modules()
        for value in [*vars(module).values(), *module.buffers(recurse=False)]
        if isinstance(value, torch.Tensor) and not value.is_leaf
    }
    try:
        return copy.deepcopy(model, memo)
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(f"the model cannot be copied, to leave it as it is: {error}") from error


def batch_norms(model: nn.Module) -> list[Any]:
    return [m for m in model.modules() if isinstance(m, nn.modules.batchnorm._BatchNorm)]


@contextmanager
def evaluating(model: nn.Module, batch_statistics: bool = False) -> Iterator[None]:
    """Without dropout. The running statistics stay as they are, and the modes are put back."""
    modes = [(module, module.training) for module in model.modules()]
    norms = [(norm, norm.track_running_stats) for norm in batch_norms(model) if batch_statistics]
    try:
        model.eval()
        for norm, _ in norms:
            norm.training, norm.track_running_stats = True, False
        yield
    finally:
        for module, mode in modes:
            module.training = mode
        for norm, tracks in norms:
            norm.track_running_stats = tracks


def prepared(inputs: Any, like: torch.Tensor) -> Any:
    """A copy on a parameter's device, in its precision. A model may write to its input."""
    return mapped(
        inputs,
        lambda t: t.detach().to(
            like.device, like.dtype if t.is_floating_point() else t.dtype, copy=True
        ),
    )


def output_of(model: nn.Module, inputs: Any) -> Any:
    return model(**inputs) if isinstance(inputs, Mapping) else model(inputs)


def tensor_in(output: Any) -> torch.Tensor:
    """The one in a model's output that holds its logits."""
    if isinstance(output, Mapping) and "logits" in output:
        output = output["logits"]
    elif not isinstance(output, torch.Tensor) and hasattr(output, "logits"):
        output = output.logits
    elif isinstance(output, tuple | list) and len(output) == 1:
        output = output[0]
    if not isinstance(output, torch.Tensor):
        raise InputError(
            "the model must return its logits as a tensor, or under the name `logits`; it returns "
            f"a {type(output).__name__}. Wrap it in a module that picks them out"
        )
    if not output.is_floating_point():
        raise InputError(f"the model must return logits; it returns {output.dtype}")
    return output


def logits_in(output: Any, count: int) -> torch.Tensor:
    """As a row for each of `count` examples."""
    logits = tensor_in(output)
    # A model that ends in squeeze() has no batch dimension for one example.
    shape = (1, *logits.shape) if count == 1 else logits.shape
    if shape[:1] != (count,) or sum(size != 1 for size in shape[1:]) > 1 or logits.numel() == 0:
        raise InputError(
            f"the model must return a row of logits for each example; for {count} it returns the "
            f"shape {tuple(logits.shape)}"
        )
    return logits.reshape(count, -1)


def last_squashing(logits: torch.Tensor) -> str | None:
    """The function that made probabilities of them, if the last step of their graph is one."""
    node = logits.grad_fn
    while node is not None and any(word in node.name() for word in RESHAPING_NODES):
        node = node.next_functions[0][0]
    name = "" if node is None else node.name()
    return next((f.lower() for f in ("Softmax", "Sigmoid") if name.startswith(f + "Back")), None)
