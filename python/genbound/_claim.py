"""A claim, written in Python."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Callable, Mapping, Set
from typing import Any

import numpy as np

from ._call import warn
from ._errors import InputError
from ._function import Function, Ranges
from ._options import is_many


class Claim:
    """A statement, and the experiment to test it on.

    The keywords are the keys of a claim file: `grid`, `search`, `let`, `assume`, `whole`, `title`
    and the rest. The experiment is a `model`'s text, the name of a built-in `simulator`, or
    a function:

        def largest(rng, trials, n):
            return {"top": rng.standard_normal((trials, n)).max(axis=1)}

        Claim("E[top] <= sqrt(log(n))", simulator=largest, search={"n": (2, 1000)}, whole=["n"])

    The function gets a NumPy Generator, a number of trials, and the keys that it names. It returns
    an array for each quantity, with one value for each independent trial. Three keywords go with
    it, and the first two may themselves be functions of the keys:

    range: limits that you have proven, as {"gap": (-1, 1)}. They earn finite-sample evidence.
    cost: the seconds that one trial takes, if that is far more than its random numbers do.
    rounding: how far rounding may move a value, beyond its last digits (default 1e-9).
    """

    def __init__(
        self,
        statement: str,
        *,
        simulator: str | Callable[..., Any] | None = None,
        model: str | None = None,
        id: str | None = None,
        range: Ranges | Callable[..., Ranges] | None = None,
        cost: float | Callable[..., float] | None = None,
        rounding: float | None = None,
        **keys: Any,
    ) -> None:
        self.statement = statement
        self.id = id
        self.function: Function | None = None
        self._keys = {key: _entry(key, value) for key, value in keys.items() if value is not None}
        if (simulator is None) == (model is None):
            raise InputError("a Claim needs either simulator= or model=")
        if callable(simulator):
            self.function = Function(simulator, self._keys, range, cost, rounding)
            self._keys = self.function.keys.entry
            for key in self.function.keys.unused(self.function.reads, str(statement)):
                warn(f"neither {self.function.name} nor the claim uses the key {key}")
        elif (range, cost, rounding) != (None, None, None):
            raise InputError("range=, cost= and rounding= go with a function as simulator=")
        elif isinstance(model, str):
            self._keys["model"] = textwrap.dedent(model).strip("\n") + "\n"
        elif model is not None:
            raise InputError("model= takes a model's text; give a function as simulator=")
        else:
            self._keys["simulator"] = simulator
        self.toml_lines(self.file_keys())

    def to_toml(self) -> str:
        """The text of a claim file, for the command line. A function has none."""
        if self.function is not None:
            raise InputError("a claim file cannot hold a function; write it as a model=")
        return "\n".join(self.toml_lines(self.file_keys())) + "\n"

    def __repr__(self) -> str:
        return f"Claim({self.statement!r}, id={self.file_keys()['id']!r})"

    def file_keys(self, number: int | None = None) -> dict[str, Any]:
        """Its entry in a claim file. Among several, one without an id gets its `number`."""
        usual = self.function.name if self.function is not None else "claim"
        usual += "" if number is None else f"-{number}"
        return {"id": self.id or usual, "statement": self.statement, **self._keys}

    @staticmethod
    def toml_lines(keys: Mapping[str, Any]) -> list[str]:
        """One line for each key, so that an error's line tells the key."""
        return ["[[claim]]"] + [f"{key} = {_toml(value, key)}" for key, value in keys.items()]


def _entry(key: str, value: Any) -> Any:
    """With a list for each range, array, set or generator. What those hold stays as it is."""

    def listed(part: Any) -> Any:
        if isinstance(part, Mapping):
            return {name: listed(each) for name, each in part.items()}
        if not is_many(part) or hasattr(part, "fit") or callable(part):
            return part
        return sorted(part, key=repr) if isinstance(part, Set) else list(part)

    value = listed(value)
    if key in ("grid", "search") and isinstance(value, list):
        return [listed(block) for block in value]
    if key in ("let", "fit") and not isinstance(value, Mapping):
        raise InputError(f"{key}= takes a dict, not a {type(value).__name__}")
    return value


def _toml(value: Any, key: str) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_toml(str(name), key)} = {_toml(each, key)}" for name, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if is_many(value):
        return f"[{', '.join(_toml(each, key) for each in value)}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool):
        return str(value)
    raise InputError(f"{key}= takes numbers and text, not {value!r}")
