"""What a trial of a user's function counts for in a budget."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ._call import warn

Batch: TypeAlias = "Callable[[np.random.Generator, int], object]"

# All times are in nanoseconds.
COST_OF_A_TRIAL = 150
COST_OF_A_DRAW = 25
FEW_TRIALS, MORE_TRIALS, USUAL_TRIALS = 4, 12, 256
# The clock is heard only from this many times the price on, so that its noise changes nothing.
SLOW_RATIO = 8
SLOW_CALL = 1e6
DRAWS_IN_A_BATCH = 2**20
LONGEST_BATCH = 5e8


class Pricer:
    """Prices a trial by the random numbers that it draws, unless the run was given seconds."""

    def __init__(self, name: str, heeds_clock: bool) -> None:
        self._name = name
        self._heeds_clock = heeds_clock
        self._has_warned = False
        # Of a slow call's time: the part that grows with the trials. The rest is for the call.
        self._share: float | None = None

    def price(self, batch: Batch, seconds: float | None) -> tuple[float, float]:
        """A trial's cost, and the most trials for a batch. `seconds` is the user's own figure."""
        bits = np.random.Philox(0)
        took = _time_of(batch, FEW_TRIALS, bits)
        draws = 4 * int(bits.state["state"]["counter"][0]) / FEW_TRIALS
        most = DRAWS_IN_A_BATCH / (1 + draws)
        if seconds is not None:
            return seconds * 1e9, min(most, LONGEST_BATCH / (seconds * 1e9))
        price = COST_OF_A_TRIAL + COST_OF_A_DRAW * draws
        if self._has_warned or took < max(SLOW_CALL, SLOW_RATIO * price * FEW_TRIALS):
            return price, most
        each, cost = self._measure(batch, took)
        if cost < SLOW_RATIO * price:
            return price, most
        if self._heeds_clock:
            return 2.0 ** round(math.log2(cost)), min(most, LONGEST_BATCH / (1 + each))
        self._has_warned = True
        warn(
            f"{self._name} takes far longer than its random numbers suggest, so this may be slow; "
            f"give the Claim cost={cost / 1e9:.1g}, the seconds of one trial"
        )
        return price, most

    def _measure(self, batch: Batch, took: float) -> tuple[float, float]:
        """The time of one more trial, and of a trial with its part of the call."""
        if self._share is None:
            # The first may have been held up, as by an import.
            took = min(took, _time_of(batch, FEW_TRIALS), _time_of(batch, FEW_TRIALS))
            if took < SLOW_CALL:
                return 0, 0
            each = (_time_of(batch, MORE_TRIALS) - took) / (MORE_TRIALS - FEW_TRIALS)
            self._share = min(max(each * FEW_TRIALS / took, 0), 1)
        each = self._share * took / FEW_TRIALS
        return each, each + (1 - self._share) * took / USUAL_TRIALS


def _time_of(batch: Batch, trials: int, bits: np.random.BitGenerator | None = None) -> int:
    rng = np.random.Generator(bits or np.random.Philox(0))
    start = time.perf_counter_ns()
    batch(rng, trials)
    return time.perf_counter_ns() - start
