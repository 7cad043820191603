"""A model's numbers as one vector, as deep/measures/layout.hpp describes it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from .._errors import InputError
from ._structure import Structure


@dataclass
class Entry:
    name: str
    shape: tuple[int, ...]
    offset: int
    is_matrix: bool


@dataclass
class NormedLayer:
    channels: int
    row_length: int
    filter: int
    bias: int | None
    gamma: int
    beta: int
    running_mean: int
    running_variance: int
    epsilon: float


def _plain_name(name: str) -> str:
    """Without what torch.compile and DataParallel add."""
    return ".".join(part for part in name.split(".") if part not in ("_orig_mod", "module"))


class Layout:
    """The parameters, a tied one once, and then the statistics of the batch norms that fold."""

    def __init__(self, model: nn.Module, structure: Structure) -> None:
        self.parameters = [p for p in model.parameters() if p.is_floating_point()]
        self.parameter_count = sum(p.numel() for p in self.parameters)
        statistics = [t for p in structure.pairs for t in (p.running_mean, p.running_variance)]
        self._tensors = [*self.parameters, *statistics]
        self._names: dict[int, list[str]] = {}
        for name, tensor in model.state_dict(keep_vars=True).items():
            self._names.setdefault(id(tensor), []).append(name)
        for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
            self._names.setdefault(id(tensor), [name])

        matrices = {id(t) for t in structure.matrices}
        self.entries: list[Entry] = []
        offsets, end = {}, 0
        for t in self._tensors:
            self.entries.append(Entry(self._names[id(t)][0], t.shape, end, id(t) in matrices))
            offsets[id(t)], end = end, end + t.numel()
        self.normed = [
            NormedLayer(
                len(p.filter),
                p.filter[0].numel(),
                offsets[id(p.filter)],
                None if p.bias is None else offsets[id(p.bias)],
                offsets[id(p.gamma)],
                offsets[id(p.beta)],
                offsets[id(p.running_mean)],
                offsets[id(p.running_variance)],
                p.epsilon,
            )
            for p in structure.pairs
        ]

    def values(self) -> torch.Tensor:
        return flattened(self._tensors)

    def load(self, values: torch.Tensor, model: nn.Module | None = None) -> None:
        """Into the model that it was made for, or into a copy of that."""
        tensors = self._tensors
        if model is not None:
            named = {**model.state_dict(keep_vars=True), **dict(model.named_buffers())}
            tensors = [named[entry.name] for entry in self.entries]
        with torch.no_grad():
            for tensor, entry in zip(tensors, self.entries, strict=True):
                tensor.copy_(values[entry.offset : entry.offset + tensor.numel()].view(entry.shape))

    def values_in(self, state: Mapping[str, Any]) -> torch.Tensor:
        """From the `state_dict` that was given as init=."""
        plain = {_plain_name(str(name)): value for name, value in state.items()}
        tensors = []
        for tensor in self._tensors:
            names = self._names[id(tensor)]
            found = [state[name] for name in names if name in state]
            found += [plain[name] for name in map(_plain_name, names) if name in plain]
            if not found:
                raise InputError(f"init= has no '{names[0]}', which the model has")
            tensors.append(torch.as_tensor(found[0]))
            if tensors[-1].shape != tensor.shape:
                raise InputError(
                    f"'{names[0]}' has the shape {tuple(tensors[-1].shape)} in init=, and "
                    f"{tuple(tensor.shape)} in the model"
                )
        return flattened(tensors)


def flattened(tensors: list[torch.Tensor]) -> torch.Tensor:
    return torch.cat([t.detach().to("cpu", torch.float32).reshape(-1) for t in tensors])
