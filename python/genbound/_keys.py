"""The keys of a claim, as its function takes them."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._errors import InputError

# A value for each key: a float, or the label of a choice.
Setting: TypeAlias = Mapping[str, Any]


class Keys:
    """C++ knows numbers and labels. A function gets ints, floats, and the objects of its grid.

    entry: the claim's keywords, with labels for objects, and the function's defaults in `let`.
    choices: for each key that is no number, its objects by label.
    """

    def __init__(self, entry: Mapping[str, Any], parameters: Sequence[inspect.Parameter]) -> None:
        defaults = {p.name: p.default for p in parameters if is_number(p.default)}
        let = {**defaults, **entry.get("let", {})}
        self._swept = _swept_values(entry)
        self.names = {*self._swept, *let}
        self.choices = {
            key: _labelled(values)
            for key, values in self._swept.items()
            if any(_is_choice(each, self.names) for each in values)
        }
        self.entry = dict(entry)
        self.entry["let"] = {key: value for key, value in let.items() if key not in self.choices}
        for part in {"grid", "search", "fit"} & set(entry):
            self.entry[part] = self._with_labels(entry[part])

        annotated = {p.name for p in parameters if p.annotation in (int, "int")} - set(self.choices)
        whole = set(_values(entry.get("whole", []))) | (annotated & set(self._swept))
        self.entry["whole"] = sorted(whole)
        written = {key: [value] for key, value in let.items()} | self._swept
        self._integers = whole | annotated | {key for key in written if _are_ints(written[key])}

    def require(self, parameters: Sequence[inspect.Parameter], owner: str) -> None:
        for p in parameters:
            if p.default is p.empty and p.name not in self.names:
                raise InputError(f"{owner} takes {p.name}; give it in grid=, search= or let=")

    def unused(self, reads: set[str], statement: str) -> list[str]:
        """The keys that nothing speaks of, as after a slip of the pen."""
        texts = [statement, *_texts({k: v for k, v in self.entry.items() if k != "whole"})]
        return sorted(set(self._swept) - reads - set(re.findall(r"\w+", " ".join(texts))))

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
            return [self._with_labels(each) for each in part] if isinstance(part, list) else part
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
    return given if isinstance(given, list) else [given]


def _texts(part: object) -> list[str]:
    if isinstance(part, Mapping | list):
        values = part.values() if isinstance(part, Mapping) else part
        return [text for each in values for text in _texts(each)]
    return [part] if isinstance(part, str) else []


def _are_ints(values: list[Any]) -> bool:
    """An expression, such as "2 * n", counts as an int where its value is whole."""
    return all(isinstance(each, int | np.integer | str) for each in values)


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
        return not is_number(value) and not isinstance(value, float)
    word = re.fullmatch(r"([^\W\d]\w*)[\w. -]*", value)
    return word is not None and word[1] not in (*keys, "pi")


def _labelled(values: list[Any]) -> dict[str, Any]:
    """A name for each choice, which a grid and set= can use."""
    labelled: dict[str, Any] = {}
    for value in values:
        if _label_of(value, labelled) is not None:
            continue
        name = getattr(value, "__name__", None) or str(value)
        if len(name) > 60 or " at 0x" in name or "\n" in name:
            name = type(value).__name__
        # In set=, a comma outside brackets would end it.
        name = name.strip() if name.endswith((")", "]")) else name.strip().replace(",", ";")
        labelled[f"{name}-{len(labelled) + 1}" if name in labelled else name] = value
    return labelled


def _label_of(value: object, labelled: Mapping[str, Any]) -> str | None:
    for label, known in labelled.items():
        is_plain = isinstance(value, str | int | float | np.generic) and type(value) is type(known)
        if known is value or (is_plain and known == value):
            return label
    return None
