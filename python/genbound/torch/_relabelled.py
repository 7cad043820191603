"""A user's data set with other labels, in the form that it came in."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch.utils import data

from ._examples import Examples, as_numpy, is_array, is_pair, label_key, tensors_in

# These say what the data are, and hold no example's label.
HARMLESS = ("classes", "class_names", "class_to_idx", "transform", "root", "indices")


def _shape_of(value: Any) -> tuple[int, ...]:
    """Of an array, or of a list of numbers or arrays. Empty for anything else."""
    if isinstance(value, list) and value:
        shapes = {
            () if isinstance(v, int | float | str) else getattr(v, "shape", None) for v in value
        }
        shape = shapes.pop()
        return () if shapes or shape is None else (len(value), *shape)
    return tuple(value.shape) if is_array(value) else ()


def _like(original: Any, labels: Any) -> Any:
    """The labels, in the type and the shape of those that they replace."""
    labels = np.array(labels).reshape(np.shape(original))
    if isinstance(original, torch.Tensor):
        is_whole = not original.is_floating_point()
        widens = is_whole and labels.dtype.kind == "f"
        return torch.tensor(labels).to(original.device, torch.float if widens else original.dtype)
    if hasattr(original, "iloc"):
        names = {"name": original.name} if labels.ndim == 1 else {"columns": original.columns}
        return type(original)(labels, index=original.index, **names)
    if isinstance(original, np.ndarray | np.generic):
        return labels if isinstance(original, np.ndarray) else labels[()]
    return labels.tolist()


class Relabelled(data.Dataset[Any]):
    """An attribute that holds the labels gives the new ones. One that might hold them is hidden."""

    def __init__(self, examples: Examples, labels: Any) -> None:
        self._source = examples.source
        self._places = np.asarray(examples.places)
        self._true_labels = examples.stored_labels
        self._labels = labels
        self._input_size = sum(t.numel() for t in tensors_in(examples.inputs(0, 1)))
        self._length = len(self._source[0] if is_pair(self._source) else self._source)
        # Which of the labels each example has; -1 for one that a sampler leaves out.
        self._rows = np.full(self._length, -1)
        self._rows[self._places] = np.arange(len(self._places))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        rows = self._rows[as_numpy(index) if isinstance(index, torch.Tensor) else index]
        example = self._source[index]
        key = label_key(example)
        labels = self._labels[rows]
        if np.any(rows < 0):
            labels = np.array(labels)
            labels[rows < 0] = as_numpy(example[key]).reshape(labels.shape)[rows < 0]
        label = _like(example[key], labels)
        if isinstance(example, Mapping):
            return {**example, key: label}
        return getattr(type(example), "_make", type(example))((example[0], label))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(self._source, name)
        if name == "tensors" and isinstance(value, tuple | list):
            return type(value)(self._shown(name, part) for part in value)
        return self._shown(name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and hasattr(self._source, name):
            raise AttributeError(
                f"train= cannot set dataset.{name}, since every run reads the same data set. Set "
                "it before the call, or wrap the data set in one of your own"
            )
        super().__setattr__(name, value)

    def _in_place_of(self, all_labels: Any) -> Any:
        labels = as_numpy(all_labels)
        kind = self._labels.dtype if self._labels.dtype.kind == "f" else labels.dtype
        labels = labels.astype(labels.dtype if labels.dtype.kind == "f" else kind)
        labels[self._places] = self._labels.reshape(len(self._places), *labels.shape[1:])
        return _like(all_labels, labels)

    def _shown(self, name: str, value: Any) -> Any:
        if name in HARMLESS or isinstance(value, str | int | float | None):
            return value
        shape = _shape_of(value)
        if shape[:1] == (self._length,):
            size = int(np.prod(shape[1:]))
            if size == self._true_labels[0].size and self._are_labels(value):
                return self._in_place_of(value)
            if size == self._input_size and (size > 1 or name.lower() == "x"):
                return value
        raise AttributeError(
            f"dataset.{name} is hidden from train=, since it could give away the real labels in a "
            "run on random ones. Read the examples by index or with a DataLoader, or give dataset= "
            "as a pair of inputs and labels"
        )

    def _are_labels(self, value: Any) -> bool:
        return np.array_equal(as_numpy(value)[self._places].ravel(), self._true_labels.ravel())


def _relabelled_source(examples: Examples, labels: Any) -> Any:
    source, view = examples.source, Relabelled(examples, labels)
    # The inputs are copied too, since a loop may shuffle or scale them in place.
    if is_pair(source):
        inputs = source[0].detach().clone() if torch.is_tensor(source[0]) else source[0].copy()
        return (inputs, view._in_place_of(source[1]))
    if type(source) is data.TensorDataset:
        inputs, true_labels = source.tensors
        dataset = data.TensorDataset(inputs.detach().clone(), view._in_place_of(true_labels))
        for name in vars(source).keys() - {"tensors"}:
            with suppress(AttributeError):
                setattr(dataset, name, getattr(view, name))
        return dataset
    return [view[i] for i in range(len(view))] if isinstance(source, list) else view


def relabelled(examples: Examples, labels: Any) -> Any:
    """`labels` stand in for the examples' `stored_labels`."""
    source, loader = _relabelled_source(examples, labels), examples.loader
    if loader is None:
        return source
    if examples.source is not loader.dataset:
        return data.DataLoader(
            source, loader.batch_size, collate_fn=loader.collate_fn, drop_last=loader.drop_last
        )
    # A DataLoader refuses a new data set, and its persistent workers hold the old one.
    other = copy.copy(loader)
    vars(other).update(dataset=source, _iterator=None)
    return other
