"""A user's function as a simulator."""

from __future__ import annotations

import copy
import functools
import inspect
import math
import sys
import textwrap
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._call import warn
from ._errors import InputError
from ._keys import Keys, Setting, is_number
from ._tables import as_array

Ranges: TypeAlias = Mapping[str, tuple[float, float]]
# A quantity's name, the bytes of its type (1 for truth values), and its values.
Returned: TypeAlias = list[tuple[str, int, NDArray[np.float64]]]

# Without a cost=, a trial is priced by the random numbers that it draws, in nanoseconds.
COST_OF_A_TRIAL = 150
COST_OF_A_DRAW = 25
TRIALS_TO_PRICE = 4
# A function is slow if a trial takes this many times its price, and at least so many nanoseconds.
SLOW_RATIO = 8
SLOW_TRIAL = 2e4


class Function:
    """Gives C++ what sim/function.hpp asks for."""

    def __init__(
        self,
        function: Callable[..., Any],
        entry: Mapping[str, Any],
        ranges: Ranges | Callable[..., Ranges] | None,
        cost: float | Callable[..., float] | None,
    ) -> None:
        self._function = function
        self._ranges = ranges or {}
        self._cost = cost
        self._heeds_clock = False
        self._pace: float | None = None
        inner = function.func if isinstance(function, functools.partial) else function
        self.name: str = getattr(inner, "__name__", type(inner).__name__).strip("<>")
        self.text = _source_of(function)

        parameters = self._parameters()
        self.keys = Keys(entry, parameters)
        for p in parameters:
            if p.default is p.empty and p.name not in self.keys.names:
                raise InputError(f"{self.name} takes {p.name}; give it in grid=, search= or let=")
        self._arguments = self.keys.taken_by(function)
        self.reads = self._arguments | self.keys.taken_by(ranges) | self.keys.taken_by(cost)

    def for_a_run(self, heeds_clock: bool) -> Function:
        own = copy.copy(self)
        own._heeds_clock = heeds_clock
        return own

    def run(self, setting: Setting, stream: int, trials: int) -> Returned:
        seeds = np.random.SeedSequence(stream)
        bits = np.random.PCG64(seeds)
        before = bits.state
        returned = self._call(np.random.Generator(bits), trials, setting)
        is_unused = bits.state == before and seeds.n_children_spawned == 0
        if is_unused and any(values.min() < values.max() for _, _, values in returned):
            raise InputError(
                f"{self.name} returns trials that differ, but draws nothing from its rng. They may "
                "repeat from batch to batch. Draw from rng, or seed your own generator with it, "
                "as in torch.manual_seed(rng.integers(2**63))"
            )
        return returned

    def cost(self, setting: Setting) -> float:
        """Unless the run was given seconds, it does not depend on the clock."""
        if self._cost is not None:
            seconds = self._at(self._cost, setting)
            if not is_number(seconds) or not 0 < seconds < np.inf:
                raise InputError(f"cost= is {seconds!r}, but must be a number of seconds above 0")
            return float(seconds) * 1e9
        bits = np.random.Philox(0)
        self._call(np.random.Generator(bits), TRIALS_TO_PRICE, setting)
        draws = 4 * int(bits.state["state"]["counter"][0]) / TRIALS_TO_PRICE
        price = COST_OF_A_TRIAL + COST_OF_A_DRAW * draws
        if self._pace is None:
            self._pace = self._find_pace(setting, price)
        return price * self._pace

    def _find_pace(self, setting: Setting, price: float) -> float:
        def nanoseconds(trials: int) -> int:
            start = time.perf_counter_ns()
            self._call(np.random.default_rng(0), trials, setting)
            return time.perf_counter_ns() - start

        least = np.inf
        for _ in range(3):
            least = min(least, (nanoseconds(10) - nanoseconds(2)) / 8)
            if least < max(SLOW_RATIO * price, SLOW_TRIAL):
                return 1
        if self._heeds_clock:
            return float(4 ** round(math.log(least / price, 4)))
        warn(
            f"{self.name} takes far longer than its random numbers suggest, so this may be slow; "
            f"give the Claim cost={least / 1e9:.1g}, the seconds of one trial"
        )
        return 1

    def ranges(self, setting: Setting) -> dict[str, tuple[float, float]]:
        given = self._at(self._ranges, setting)
        try:
            ranges = {name: (float(lo), float(hi)) for name, (lo, hi) in given.items()}
            if all(lo <= hi for lo, hi in ranges.values()):
                return ranges
        except (AttributeError, TypeError, ValueError):
            pass
        raise InputError(f"range= is {given!r}, but must be like {{'gap': (low, high)}}")

    def _parameters(self) -> list[inspect.Parameter]:
        signature = inspect.signature(self._function)
        try:
            taken = signature.bind_partial(None, None).arguments
        except TypeError:
            raise InputError(f"{self.name} must take rng and trials first") from None
        return [
            p
            for p in signature.parameters.values()
            if p.name not in taken and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        ]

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


def _checked(values: Any, trials: int) -> tuple[int, NDArray[np.float64]]:
    array = as_array(values)
    if array.shape != (trials,):
        raise ValueError(f"the shape {array.shape}, where one value for each trial is ({trials},)")
    if array.dtype.kind not in "biuf" or array.dtype == np.float16:
        raise TypeError(f"an array of {array.dtype}; give bool, int, float32 or float64")
    if np.ma.is_masked(array):
        raise ValueError("masked values. Dropping a trial could bias the verdict")
    size = 1 if array.dtype.kind == "b" else 4 if array.dtype == np.float32 else 8
    return size, np.ascontiguousarray(array, dtype=np.float64)


def _source_of(function: Callable[..., Any]) -> str:
    if isinstance(function, functools.partial):
        fixed = ", ".join(f"{key}={value!r:.60}" for key, value in function.keywords.items())
        return f"{_source_of(function.func)}# with {fixed}\n"
    try:
        return textwrap.dedent(inspect.getsource(function))
    except (OSError, TypeError):
        return f"{getattr(function, '__qualname__', type(function).__name__)}(rng, trials, ...)\n"
