"""The keys of a claim, as its function takes them."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._options import is_many

# A value for each key: a float, or the label of a choice.
Setting: TypeAlias = Mapping[str, Any]


class Keys:
    """C++ knows numbers and labels. A function gets ints, floats, and the objects of its grid.

    entry: the claim's keywords, with labels for objects, and the function's defaults in `let`.
    choices: for each key that is no number, its objects by label.
    """

    def __init__(self, entry: Mapping[str, Any], parameters: Sequence[inspect.Parameter]) -> None:
        swept = _swept_values(entry)
        defaults = {p.name: p.default for p in parameters if is_number(p.default)}
        let = {**defaults, **entry.get("let", {})}
        self.names = {*swept, *let}
        self.choices = {
            key: _labelled(values)
            for key, values in swept.items()
            if any(_is_choice(each, self.names) for each in values)
        }
        let = {key: value for key, value in let.items() if key not in self.choices}
        listed = _values(entry.get("whole", []))
        annotated = [p.name for p in parameters if p.annotation in (int, "int")]
        whole = [key for key in annotated if key in swept and key not in (*listed, *self.choices)]
        self.entry = {**entry, "let": let, "whole": listed + whole}
        for part in {"grid", "search", "fit"} & set(entry):
            self.entry[part] = self._with_labels(entry[part])

        # An expression, such as "2 * n", counts as an int where its value is whole.
        self._integers = {*listed, *annotated} | {
            key
            for key in self.names
            if all(isinstance(x, int | np.integer | str) for x in swept.get(key) or [let.get(key)])
        }

    def taken_by(self, function: object) -> set[str]:
        if not callable(function):
            return set()
        parameters = inspect.signature(function).parameters.values()
        takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
        return self.names if takes_any else self.names & {p.name for p in parameters}

    def arguments(self, setting: Setting, names: Iterable[str]) -> dict[str, Any]:
        return {key: self._argument(key, setting[key]) for key in sorted(names)}

    def _argument(self, key: str, value: Any) -> Any:
        if key in self.choices:
            return self.choices[key][value]
        return int(value) if key in self._integers and value.is_integer() else value

    def _with_labels(self, part: Any) -> Any:
        if not isinstance(part, Mapping):
            return [self._with_labels(each) for each in part] if is_many(part) else part
        labelled = dict(part)
        for key, values in part.items():
            if key in self.choices:
                labelled[key] = [_label_of(each, self.choices[key]) for each in _values(values)]
            elif key == "grid":
                labelled[key] = self._with_labels(values)
        return labelled


def is_number(value: object) -> bool:
    if isinstance(value, int | np.integer):
        return not isinstance(value, bool) and abs(int(value)) <= 2**53
    return isinstance(value, float | np.floating) and bool(np.isfinite(value))


def _values(given: Any) -> list[Any]:
    is_list = isinstance(given, list | tuple | range) or getattr(given, "ndim", 0) > 0
    return list(given) if is_list else [given]


def _swept_values(entry: Mapping[str, Any]) -> dict[str, list[Any]]:
    swept: dict[str, list[Any]] = {}
    parts = (entry.get("grid"), entry.get("search"), entry.get("fit", {}).get("grid"))
    for block in (block for part in parts for block in _values(part) if isinstance(block, Mapping)):
        for key, values in block.items():
            if key != "only":
                swept.setdefault(key, []).extend(_values(values))
    return swept


def _is_choice(value: object, keys: set[str]) -> bool:
    """As against a number, or an expression such as "2 * n"."""
    if not isinstance(value, str):
        return not is_number(value)
    word = re.fullmatch(r"([^\W\d]\w*)[\w.-]*", value)
    return word is not None and word[1] not in (*keys, "pi", "e")


def _labelled(values: list[Any]) -> dict[str, Any]:
    """A name for each choice, which a grid and set= can use."""
    labelled: dict[str, Any] = {}
    for value in values:
        if _label_of(value, labelled) is not None:
            continue
        is_plain = value is None or isinstance(value, str | int | float | np.number)
        name = str(value) if is_plain else getattr(value, "__name__", type(value).__name__)
        name = re.sub(r"[\s,=<>]", "", name)
        labelled[f"{name}-{len(labelled) + 1}" if name in labelled else name] = value
    return labelled


def _label_of(value: object, labelled: Mapping[str, Any]) -> str | None:
    for label, known in labelled.items():
        is_plain = isinstance(value, str | int | float | np.generic) and type(value) is type(known)
        if known is value or (is_plain and known == value):
            return label
    return None
