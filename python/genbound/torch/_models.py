"""Copying and calling a user's model."""

import copy
import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from .._errors import InputError
from .._foreign import noting
from ._examples import mapped, tensors_in

RESHAPING_NODES = ("View", "Squeeze", "Unsqueeze", "Reshape", "Select", "Clone", "ToCopy")
AS_THEY_ARE = (
    "the model is run on the data set's inputs as they are, so whatever your loop does to them "
    "first, such as flattening or scaling, belongs in the model or the data set"
)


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


def memory_of(tensors: Iterable[object]) -> set[int]:
    """Two tensors may hold the same numbers, as after `Embedding.from_pretrained`."""

    def address(t: torch.Tensor) -> int:
        has_none = nn.parameter.is_lazy(t) or t.layout != torch.strided or t.numel() == 0
        return id(t) if has_none else t.data_ptr()

    return {address(t) for t in tensors if isinstance(t, torch.Tensor)}


def copy_of(model: nn.Module) -> nn.Module:
    # deepcopy refuses the tensors of weight norm, pruning, kept activations and lazy batch norm.
    memo: dict[int, Any] = {
        id(value): value.detach().clone()
        for module in model.modules()
        for value in tensors_in(vars(module))
        if not value.is_leaf
    }
    memo |= {
        id(lazy): nn.UninitializedBuffer(device=lazy.device, dtype=lazy.dtype)
        for lazy in model.buffers()
        if isinstance(lazy, nn.UninitializedBuffer)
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


def _keywords_of(model: nn.Module, inputs: Mapping[str, Any]) -> set[str]:
    """The keys that its forward takes. One that hides its signature may take any."""
    try:
        taken = inspect.signature(unwrapped(model).forward).parameters
    except ValueError:
        return set(inputs)
    takes_any = any(p.kind == p.VAR_KEYWORD for p in taken.values())
    return {k for k, v in inputs.items() if k in taken or (takes_any and torch.is_tensor(v))}


def taken_by(model: nn.Module, inputs: Any) -> Any:
    """Of a dict, without what the model does not name and only marks an example, as an id does."""
    if not isinstance(inputs, Mapping):
        return inputs
    keywords = _keywords_of(model, inputs)
    arrays = {key for key, value in inputs.items() if any(t.dim() > 1 for t in tensors_in(value))}
    if keywords and (others := arrays - keywords):
        raise InputError(
            f"the examples have '{min(others)}', which the model's forward does not take; name "
            "each input as forward does, and leave out what it does not need"
        )
    if len(used := keywords | arrays) == 1:
        return inputs[used.pop()]
    return {key: inputs[key] for key in inputs if key in keywords} or inputs


def output_of(model: nn.Module, inputs: Any) -> Any:
    inputs = taken_by(model, inputs)
    with noting(AS_THEY_ARE):
        if isinstance(inputs, Mapping) and _keywords_of(model, inputs):
            return model(**inputs)
        return model(inputs)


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
    if node is not None and name.startswith("ExpBack"):
        before = node.next_functions[0][0]
        name = "" if before is None else before.name().removeprefix("Log")
    return next((f.lower() for f in ("Softmax", "Sigmoid") if name.startswith(f + "Back")), None)
