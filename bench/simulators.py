"""Times each simulator at its defaults beside the Numba peer, in alternating rounds.

    python bench/simulators.py [--genbound build/genbound] [--rounds 5] [--seconds 1]

It also checks that both compute the same means, and that genbound's memory does not grow with the
number of trials. It needs NumPy, SciPy and Numba.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the comparison is per thread

import numpy as np
from numba_peer import PEERS
from peak_memory import run_with_peak


def simulate(genbound: Path, name: str, trials: int, threads: int) -> dict[str, Any]:
    command = [str(genbound), "simulate", name, "--trials", str(trials), "--threads", str(threads)]
    result: dict[str, Any] = json.loads(subprocess.check_output([*command, "--json"]))
    return result


def time_peer(name: str, trials: int, ours: dict[str, Any]) -> float:
    peer, columns = PEERS[name]
    start = time.perf_counter()
    rows = peer(np.random.default_rng(1), trials)
    rate = trials / (time.perf_counter() - start)
    for column, values in zip(columns, rows.T, strict=True):
        quantity = ours["quantities"][column]
        error = np.hypot(quantity["se"], values.std() / np.sqrt(trials))
        if abs(values.mean() - quantity["mean"]) > 5 * error:
            raise SystemExit(
                f"{name}: the peer's {column} is {values.mean()}, not {quantity['mean']}"
            )
    return rate


def measure(genbound: Path, name: str, rounds: int, seconds: float) -> tuple[float, str]:
    first = simulate(genbound, name, 4000, 1)
    time_peer(name, 200, first)  # compiles it
    trials = int(seconds * first["trials_per_second"])
    peer_trials = int(seconds * time_peer(name, 1000, first))
    samples = []
    for _ in range(rounds):
        alone = simulate(genbound, name, trials, 1)
        paired = simulate(genbound, name, 2 * trials, 2)
        rates = alone["trials_per_second"], paired["trials_per_second"]
        samples.append((time_peer(name, peer_trials, alone), *rates))
    peer, one, two = (statistics.median(column) for column in zip(*samples, strict=True))
    command = [str(genbound), "simulate", name, "--trials"]
    memory = [run_with_peak([*command, str(count)]) for count in (trials // 2, 5 * trials)]
    return one / peer, (
        f"| {name} | {peer:,.0f} | {one:,.0f} | {one / peer:.1f} | {two / one:.2f} "
        f"| {memory[0]:.0f}, {memory[1]:.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genbound", type=Path, default=Path("build/genbound"))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0)
    options = parser.parse_args()
    print(
        "| simulator | Numba, trials/s | genbound, trials/s | ratio | 2 threads ÷ 1 "
        "| MiB, and at 10× the trials |\n|---|--:|--:|--:|--:|--:|"
    )
    ratios = []
    for name in PEERS:
        ratio, row = measure(options.genbound, name, options.rounds, options.seconds)
        ratios.append(ratio)
        print(row, flush=True)
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
