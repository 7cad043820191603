"""Labelled examples, from a Dataset, a DataLoader, or a pair of tensors or arrays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils import data

from .._errors import InputError
from ._chance import reseed

LABEL_KEYS = ("labels", "label", "targets", "target", "y")
# Larger data sets are read again for each pass.
MOST_BYTES_KEPT = 2**30
READ_AT_ONCE = 128
# A random flip leaves every other reading as it was.
REREADS = 16


def is_array(value: object) -> bool:
    """A tensor, a NumPy array, or one of pandas'."""
    return hasattr(value, "shape") and hasattr(value, "__array__")


def is_pair(given: object) -> bool:
    """Inputs and labels, and not a list of two examples."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        return False
    return is_array(given[0]) or (isinstance(given[0], list) and len(given[0]) > 2)


def tensors_in(value: object) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, Mapping | tuple | list):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from tensors_in(part)


def mapped(value: Any, change: Callable[[torch.Tensor], torch.Tensor]) -> Any:
    """The same nest of dicts and lists, with each tensor changed."""
    if isinstance(value, torch.Tensor):
        return change(value)
    if isinstance(value, Mapping):
        return {key: mapped(part, change) for key, part in value.items()}
    if type(value) in (tuple, list):
        return type(value)(mapped(part, change) for part in value)
    return value


def as_numpy(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return np.asarray(value)
    return (value.float() if value.dtype == torch.bfloat16 else value).detach().cpu().numpy()


def _agree(a: torch.Tensor, b: torch.Tensor) -> bool:
    return a.shape == b.shape and torch.allclose(a.double(), b.double(), 0, 0, equal_nan=True)


def label_key(example: object, keyword: str = "dataset") -> int | str:
    """Where an example, or a batch, has its label."""
    if isinstance(example, Mapping):
        keys = [key for key in LABEL_KEYS if key in example]
        if len(keys) == 1:
            return keys[0]
        found = f"a dict of {', '.join(map(str, example))}"
    elif isinstance(example, tuple | list):
        if len(example) == 2:
            return 1
        found = f"{len(example)} long"
    else:
        found = f"a {type(example).__name__}"
    raise InputError(
        f"an example of {keyword}= must be a pair of an input and a label, or a dict with one of "
        f"the keys {', '.join(LABEL_KEYS)} beside any others; it is {found}"
    )


def class_numbers(labels: torch.Tensor) -> torch.Tensor | None:
    """From whole numbers of any type, or from one-hot rows. None if they are neither."""
    rows = labels.reshape(len(labels), -1).double()
    if rows.shape[1] == 1:
        whole = (rows == rows.round()) & (rows.abs() < 2**31)
        return rows[:, 0].long() if whole.all() else None
    one_hot = ((rows == 0) | (rows == 1)).all() and (rows.sum(1) == 1).all()
    return rows.argmax(1) if one_hot and labels.dim() == 2 else None


def are_signs(labels: torch.Tensor) -> bool:
    """Beside one logit, -1 and 1 are the classes 0 and 1."""
    return bool((labels.double().abs() == 1).all())


def _places_drawn(loader: Any) -> Sequence[int]:
    """A sampler may keep a loader to a part of its data set."""
    sampler = getattr(loader.batch_sampler, "sampler", None)
    if isinstance(sampler, data.SubsetRandomSampler):
        return [int(place) for place in sampler.indices]
    if isinstance(sampler, data.SequentialSampler | data.RandomSampler):
        return range(len(sampler.data_source))
    if isinstance(sampler, data.WeightedRandomSampler):
        return [int(place) for place in sampler.weights.nonzero()]
    drawn = sampler if sampler is not None else (i for batch in loader.batch_sampler for i in batch)
    return sorted({int(place) for place in drawn})


def generators_of(given: Any) -> list[torch.Generator]:
    """Those that a loader has of its own."""
    if not isinstance(given, data.DataLoader):
        return []
    owners = (given, given.sampler, getattr(given.batch_sampler, "sampler", None))
    found = (getattr(owner, "generator", None) for owner in owners)
    return [generator for generator in found if isinstance(generator, torch.Generator)]


class Examples:
    """The same examples in the same order at every pass, even if their data set augments them."""

    def __init__(self, given: Any, keyword: str, seed: int, most: int | None = None) -> None:
        self.keyword = keyword
        self.loader = given if isinstance(given, data.DataLoader) else None
        self.source = self._source_of(given)
        self.name = "a pair of arrays" if is_pair(given) else f"a {type(given).__name__}"
        self.is_augmented = False
        self._seed = seed
        self._collate = data.default_collate if self.loader is None else self.loader.collate_fn
        self._inputs: torch.Tensor | None = None
        self._kept: list[Any] | None = None

        if is_pair(self.source):
            self._take_arrays(self.source, most)
        elif type(self.source) is data.TensorDataset and self._collate is data.default_collate:
            self._take_arrays(self.source.tensors, most)
        else:
            self._read_examples(most)

    def __len__(self) -> int:
        return len(self.places)

    def inputs(self, first: int, count: int) -> Any:
        """A batch of them, which may share memory with the user's."""
        if self._inputs is not None:
            return self._inputs[first : first + count]
        return self._split(self._examples(first, count))[0]

    def _source_of(self, given: Any) -> Any:
        if self.loader is not None:
            if given.batch_sampler is None:
                raise InputError(
                    f"{self.keyword}= is a DataLoader with batch_size=None, so its examples cannot "
                    "be told apart; give its Dataset, or a pair of tensors"
                )
            given = given.dataset
        if isinstance(given, data.IterableDataset):
            return list(given)
        indexed = hasattr(given, "__getitem__") and hasattr(given, "__len__")
        if not indexed or is_array(given) or isinstance(given, str | bytes | Mapping):
            raise InputError(
                f"{self.keyword}= must be a Dataset, a DataLoader, or a pair of inputs and labels; "
                f"it is a {type(given).__name__}"
            )
        return given

    def _choose_places(self, length: int, most: int | None) -> None:
        places: Sequence[int] = range(length)
        if self.loader is not None and self.source is self.loader.dataset:
            places = _places_drawn(self.loader)
        if not places:
            raise InputError(f"{self.keyword}= has no examples")
        if most is not None and most > len(places):
            raise InputError(f"train_size= is {most}, but there are only {len(places)} examples")
        self.places = places[:most]

    def _tensor(self, values: Any, what: str) -> torch.Tensor:
        if isinstance(values, torch.Tensor):
            return values.detach()
        try:
            return torch.from_numpy(np.array(values, order="C"))
        except (TypeError, ValueError):
            raise InputError(f"the {what} of {self.keyword}= are not an array of numbers") from None

    def _take_arrays(self, arrays: Any, most: int | None) -> None:
        label_key(arrays, self.keyword)
        inputs, labels = self._tensor(arrays[0], "inputs"), self._tensor(arrays[1], "labels")
        if inputs.dim() == 0 or inputs.shape[:1] != labels.shape[:1]:
            raise InputError(
                f"{self.keyword}= must have a label for each input, but their shapes are "
                f"{tuple(inputs.shape)} and {tuple(labels.shape)}"
            )
        self._choose_places(len(inputs), most)
        chosen = slice(len(self)) if isinstance(self.places, range) else self.places
        self._inputs, self.labels = inputs[chosen], labels[chosen].cpu()
        self.stored_labels = as_numpy(self.labels)

    def _read_examples(self, most: int | None) -> None:
        self._choose_places(len(self.source), most)
        once, *others = (self._split([self.source[self.places[0]]])[0] for _ in range(REREADS))
        self.is_augmented = not all(
            _agree(a, b)
            for again in others
            for a, b in zip(tensors_in(once), tensors_in(again), strict=True)
        )
        size = len(self) * sum(t.numel() * t.element_size() for t in tensors_in(once))
        kept, stored, labels = [], [], []
        for first in range(0, len(self), READ_AT_ONCE):
            examples = self._examples(first, READ_AT_ONCE)
            stored += [np.array(as_numpy(e[label_key(e, self.keyword)])) for e in examples]
            labels.append(self._tensor(self._split(examples)[1], "labels").cpu())
            if labels[-1].shape[:1] != (len(examples),):
                raise InputError(f"{self.keyword}= does not give one label for each example")
            self._require_labels_in_place(examples)
            if size <= MOST_BYTES_KEPT:
                kept += examples
        self._kept = kept or None
        # As the data set holds them, and as the model meets them.
        self.stored_labels, self.labels = np.stack(stored), torch.cat(labels)
        # Neighbours may all have one label, which would hide their order.
        spread = range(0, len(self), len(self) // READ_AT_ONCE + 1)
        self._require_labels_in_place([self._examples(place, 1)[0] for place in spread])

    def _require_labels_in_place(self, examples: list[Any]) -> None:
        """Labels are read once, and then met with batches of inputs of any size."""
        if self._collate is data.default_collate:
            return
        forwards, backwards = (
            self._tensor(self._split(each)[1], "labels") for each in (examples, examples[::-1])
        )
        if not _agree(forwards, backwards.flip(0)):
            raise InputError(
                f"the collate_fn of {self.keyword}= sorts or mixes the examples of a batch, so an "
                "output cannot be matched with its label. Give the Dataset, or a loader that "
                "keeps their order; a training function may still sort or mix its own batches"
            )

    def _examples(self, first: int, count: int) -> list[Any]:
        if self._kept is not None:
            return self._kept[first : first + count]
        examples = []
        for place in self.places[first : first + count]:
            reseed((self._seed + place) % 2**63)
            examples.append(self.source[place])
        return examples

    def _split(self, examples: list[Any]) -> tuple[Any, Any]:
        """The inputs and the labels, as a batch."""
        label_key(examples[0], self.keyword)
        # A collate_fn may sort its list in place.
        batch = self._collate(list(examples))
        key = label_key(batch, self.keyword)
        if key == 1:
            return batch[0], batch[1]
        inputs = {name: value for name, value in batch.items() if name != key}
        return next(iter(inputs.values())) if len(inputs) == 1 else inputs, batch[key]
