"""How soon `retrain monitor` sees a rise in the error, beside river's ADWIN and a CUSUM.

    python bench/monitor.py [--streams N]

Every detector gets the same seeded streams of 0-1 losses, whose mean is 0.1 before the rise.
"""

import argparse
import json
import math
import subprocess
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from river.drift import ADWIN

BASELINE = 0.1
FALSE_ALARMS = 0.025  # the monitor's δ/2
ROWS_AFTER = 60_000
RISES = [(100_000, 0.15), (100_000, 0.30), (500, 0.15), (0, 0.15)]

Losses = NDArray[np.int64]
# The row of the first alarm after the quiet rows, and whether there was one among them.
Outcome = tuple[float, bool]


def monitor(test: str, losses: Losses, quiet: int, _: float) -> Outcome:
    command = ["build/genbound", "retrain", "monitor", "-", "--alarm-only", "--json"]
    text = "loss\n" + "\n".join(map(str, losses.tolist())) + "\n"
    options = ["--baseline", str(BASELINE), "--test", test]
    output = subprocess.run(command + options, input=text, text=True, capture_output=True)
    output.check_returncode()
    row = json.loads(output.stdout)["alarm_row"] or math.inf
    return (row, False) if row > quiet else (math.nan, True)


def adwin(losses: Losses, quiet: int, _: float) -> Outcome:
    """With river's defaults. It needs no baseline, and goes on after a false alarm."""
    detector = ADWIN()
    early = False
    for row, loss in enumerate(losses.tolist(), 1):
        detector.update(loss)
        if detector.drift_detected and row > quiet:
            return row, early
        early |= detector.drift_detected
    return math.inf, early


def cusum(losses: Losses, quiet: int, rate: float) -> Outcome:
    """Page's test, told the size of the rise, and set for false alarms over 100,000 rows only."""
    threshold = math.log(100_000 / FALSE_ALARMS)
    steps = np.where(losses, math.log(rate / BASELINE), math.log((1 - rate) / (1 - BASELINE)))
    walk = np.cumsum(steps)
    over = np.flatnonzero(walk - np.minimum.accumulate(np.minimum(walk, 0)) >= threshold)
    row = int(over[0]) + 1 if len(over) else math.inf
    return (row, False) if row > quiet else (math.nan, True)


DETECTORS: dict[str, Callable[[Losses, int, float], Outcome]] = {
    "genbound": partial(monitor, "change"),
    "`--test mean`": partial(monitor, "mean"),
    "ADWIN": adwin,
    "CUSUM": cusum,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=200)
    streams = parser.parse_args().streams
    print("| quiet rows | rise to |", " | ".join(DETECTORS), "|")
    print("|--:" * (2 + len(DETECTORS)) + "|")
    for number, (quiet, rate) in enumerate(RISES):
        rates = np.repeat([BASELINE, rate], [quiet, ROWS_AFTER])
        outcomes: dict[str, list[Outcome]] = {name: [] for name in DETECTORS}
        for seed in range(streams):
            losses = np.random.default_rng([number, seed]).binomial(1, rates)
            for name, detect in DETECTORS.items():
                outcomes[name].append(detect(losses, quiet, rate))
        cells = []
        for found in outcomes.values():
            delay = np.nanmedian([row for row, _ in found]) - quiet
            rows = f"{delay:,.0f}" if math.isfinite(delay) else "never"
            cells.append(f"{rows} ({sum(early for _, early in found)})")
        print(f"| {quiet:,} | {rate:.2f} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
