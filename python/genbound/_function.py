"""A user's function as a simulator."""

from __future__ import annotations

import copy
import functools
import inspect
import sys
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._call import warn
from ._errors import InputError
from ._keys import Keys, Setting, is_number
from ._price import Pricer
from ._tables import as_array

Ranges: TypeAlias = Mapping[str, tuple[float, float]]
# A quantity's name, the type that it came in, and its values.
Returned: TypeAlias = list[tuple[str, str, NDArray[np.float64]]]


class Function:
    """Gives C++ what sim/function/function.hpp asks for."""

    def __init__(
        self,
        function: Callable[..., Any],
        entry: Mapping[str, Any],
        ranges: Ranges | Callable[..., Ranges] | None,
        cost: float | Callable[..., float] | None,
        rounding: float | None,
    ) -> None:
        self._function = function
        self._ranges = ranges or {}
        self._cost = cost
        inner = function.func if isinstance(function, functools.partial) else function
        self.name: str = getattr(inner, "__name__", type(inner).__name__).strip("<>")
        self.text = _source_of(function)
        if rounding is not None and not (is_number(rounding) and rounding >= 0):
            raise InputError(f"rounding= is {rounding!r}, but must be a number from 0")
        self.rounding = None if rounding is None else float(rounding)

        parameters = _parameters(function, self.name, ("rng", "trials"))
        self.keys = Keys(entry, parameters)
        self._arguments = self.keys.taken_by(function)
        self.keys.require(parameters, self.name)
        for keyword, given in (("range=", ranges), ("cost=", cost)):
            if callable(given):
                self.keys.require(_parameters(given, keyword, ()), keyword)
        if early := self._arguments & set(list(inspect.signature(function).parameters)[:2]):
            raise InputError(f"{self.name} must take rng and trials first, and then {min(early)}")
        self.reads = self._arguments | self.keys.taken_by(ranges) | self.keys.taken_by(cost)
        self._start_run(heeds_clock=False)

    def for_a_run(self, heeds_clock: bool) -> Function:
        own = copy.copy(self)
        own._start_run(heeds_clock)
        return own

    def run(self, setting: Setting, stream: int, trials: int) -> Returned:
        seeds = np.random.SeedSequence(stream)
        bits = np.random.PCG64(seeds)
        before = bits.state
        returned = self._call(np.random.Generator(bits), trials, setting)
        if bits.state != before or seeds.n_children_spawned > 0:
            self._has_drawn = True
        elif any(values.min() < values.max() for _, _, values in returned):
            raise InputError(
                f"{self.name} returns trials that differ, but draws nothing from its rng. They may "
                "repeat from batch to batch. Draw from rng, or seed your own generator with it, "
                "as in torch.manual_seed(rng.integers(2**63))"
            )
        elif not self._has_drawn:
            self._has_drawn = True
            warn(f"{self.name} draws nothing from its rng, so its trials may all be the same ones")
        return returned

    def price(self, setting: Setting) -> tuple[float, float]:
        seconds = self._at(self._cost, setting)
        if seconds is not None and not (is_number(seconds) and seconds > 0):
            raise InputError(f"cost= is {seconds!r}, but must be a number of seconds above 0")
        return self._pricer.price(lambda rng, trials: self._call(rng, trials, setting), seconds)

    def ranges(self, setting: Setting) -> dict[str, tuple[float, float]]:
        given = self._at(self._ranges, setting)
        try:
            ranges = {name: (float(lo), float(hi)) for name, (lo, hi) in given.items()}
            if all(lo <= hi for lo, hi in ranges.values()):
                return ranges
        except (AttributeError, TypeError, ValueError):
            pass
        raise InputError(f"range= is {given!r}, but must be like {{'gap': (low, high)}}")

    def _start_run(self, heeds_clock: bool) -> None:
        self._pricer = Pricer(self.name, heeds_clock)
        self._has_drawn = False

    def _at(self, given: Any, setting: Setting) -> Any:
        if not callable(given):
            return given
        return given(**self.keys.arguments(setting, self.keys.taken_by(given)))

    def _call(self, rng: np.random.Generator, trials: int, setting: Setting) -> Returned:
        arguments = self.keys.arguments(setting, self._arguments)
        try:
            returned = self._function(rng, trials, **arguments)
        except Exception as error:
            if sys.version_info >= (3, 11):
                error.add_note(f"genbound called {self._written(trials, arguments)}")
                if isinstance(error, TypeError) and "integer" in str(error):
                    error.add_note("List the keys that must be whole numbers in whole=.")
            raise
        if hasattr(returned, "_asdict"):
            returned = returned._asdict()
        if not isinstance(returned, Mapping) and not hasattr(returned, "columns"):
            raise InputError(
                f"{self._written(trials, arguments)} returns a {type(returned).__name__}; "
                "it must return a dict, with an array for each quantity"
            )
        columns = []
        for name, values in returned.items():
            try:
                columns.append((str(name), *_checked(values, trials)))
            except (TypeError, ValueError) as error:
                call = self._written(trials, arguments)
                raise InputError(f"{call} returns for '{name}' {error}") from None
        return columns

    def _written(self, trials: int, arguments: Setting) -> str:
        keywords = "".join(f", {key}={arguments[key]!r}" for key in sorted(arguments))
        return f"{self.name}(rng, {trials}{keywords})"


def _parameters(
    function: Callable[..., Any], name: str, first: tuple[str, ...]
) -> list[inspect.Parameter]:
    """Those that follow the `first`, which it takes by position."""
    signature = inspect.signature(function)
    try:
        taken = signature.bind_partial(*first).arguments
    except TypeError:
        raise InputError(f"{name} must take {' and '.join(first)} first, by position") from None
    return [
        p
        for p in signature.parameters.values()
        if p.name not in taken and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    ]


def _checked(values: Any, trials: int) -> tuple[str, NDArray[np.float64]]:
    array = as_array(values)
    if array.shape != (trials,):
        raise ValueError(f"the shape {array.shape}, where one value for each trial is ({trials},)")
    if array.dtype.kind not in "biuf" or array.dtype == np.float16:
        raise TypeError(f"an array of {array.dtype}; give bool, int, float32 or float64")
    if np.ma.is_masked(array):
        raise ValueError("masked values. Dropping a trial could bias the verdict")
    kind = "bool" if array.dtype.kind == "b" else "float32" if array.dtype.char == "f" else "other"
    return kind, np.ascontiguousarray(array, dtype=np.float64)


def _source_of(function: Callable[..., Any]) -> str:
    if isinstance(function, functools.partial):
        fixed = ", ".join(f"{key}={value!r:.60}" for key, value in function.keywords.items())
        return f"{_source_of(function.func)}# with {fixed}\n"
    try:
        return textwrap.dedent(inspect.getsource(function))
    except (OSError, TypeError):
        return f"{getattr(function, '__qualname__', type(function).__name__)}(rng, trials, ...)\n"
