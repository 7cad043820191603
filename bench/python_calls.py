"""What genbound adds to the time spent in a Python function, and how soon Ctrl-C ends a call."""

import os
import signal
import statistics
import threading
import time
from collections.abc import Callable

import genbound as gb
import numpy as np
from numpy.typing import NDArray

ROUNDS = 5


class Timed:
    """The largest of n normal draws, which keeps count of its own time."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.calls = 0

    def __call__(
        self, rng: np.random.Generator, trials: int, n: int
    ) -> dict[str, NDArray[np.float64]]:
        start = time.perf_counter()
        values = rng.standard_normal((trials, n))
        returned = {"top": values.max(axis=1), "first": values[:, 0]}
        self.seconds += time.perf_counter() - start
        self.calls += 1
        return returned


def overhead(n: int) -> tuple[float, float]:
    """An equality is never decided, so the test takes all of its looks."""
    function = Timed()
    claim = gb.Claim("E[first * top] <= 1 / n", simulator=function, grid={"n": n})
    start = time.perf_counter()
    gb.verify(claim, max_trials=2**17)
    added = (time.perf_counter() - start) / function.seconds - 1
    return function.seconds / function.calls, added


def delay_of_interrupt(call: Callable[[], object], after: float) -> float:
    timer = threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT))
    start = time.perf_counter()
    timer.start()
    try:
        call()
    except KeyboardInterrupt:
        return time.perf_counter() - start - after
    timer.cancel()
    raise SystemExit("the call ended before the signal")


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    print("| ms for a batch | added by genbound |\n|--:|--:|")
    for n in (20, 200, 1000):
        batches, added = zip(*(overhead(n) for _ in range(ROUNDS)), strict=True)
        print(f"| {1000 * statistics.median(batches):.2f} | {statistics.median(added):.1%} |")

    rng = np.random.default_rng(1)
    table = {f"x{i}": rng.normal(size=100_000) for i in range(20)}
    calls: dict[str, Callable[[], object]] = {
        "verify": lambda: gb.verify(preset="full"),
        "falsify": lambda: gb.falsify("sgd.theorem-4.4", budget=1e6),
        "correlate": lambda: gb.correlate(table, target="x0", resamples=1e6),
        "ref": lambda: gb.ref(table, target="x0", model="mlp:256,256", epochs=1e4),
        "deep.train": lambda: gb.deep.train(dataset="fashion-mnist", device="cpu"),
        "deep.selftest": lambda: gb.deep.selftest(device="cpu", large=True),
    }
    print("\n| call | longest wait after Ctrl-C, s |\n|---|--:|")
    for name, call in calls.items():
        print(f"| {name} | {max(delay_of_interrupt(call, after) for after in (0.3, 1, 3)):.2f} |")


if __name__ == "__main__":
    main()
