"""Times each simulator at its defaults beside Numba peers, in alternating rounds.

    python bench/simulators.py [--genbound build/genbound] [--rounds 5] [--seconds 1]
        [--peers MODULE...]

It also checks that all compute the same means, and that genbound's memory does not grow with the
number of trials. Rates are by processor time. A module of peers defines PEERS, as numba_peer does.
It needs NumPy, SciPy and Numba.
"""

import argparse
import importlib
import json
import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the comparison is per thread

import numpy as np
from peak_memory import run_with_peak

#: Gives a row for each trial, and comes with genbound's names for its columns.
Peer = tuple[Callable[[np.random.Generator, int], Any], list[str]]


def simulate(genbound: Path, name: str, trials: int, threads: int = 1) -> dict[str, Any]:
    """genbound's result, with the processor time that it took."""
    command = [str(genbound), "simulate", name, "--trials", str(trials), "--threads", str(threads)]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result: dict[str, Any] = json.loads(subprocess.check_output([*command, "--json"]))
    return {**result, "seconds": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before}


def time_peer(name: str, peer: Peer, trials: int, ours: dict[str, Any]) -> float:
    run, columns = peer
    start = time.process_time()
    rows = run(np.random.default_rng(1), trials)
    rate = trials / (time.process_time() - start)
    for column, values in zip(columns, rows.T, strict=True):
        quantity = ours["quantities"][column]
        error = np.hypot(quantity["se"], values.std() / np.sqrt(trials))
        if not abs(values.mean() - quantity["mean"]) <= 5 * error:
            raise SystemExit(
                f"{name}: the peer's {column} is {values.mean()}, not {quantity['mean']}"
            )
    return rate


def measure(name: str, peers: list[Peer], options: argparse.Namespace) -> tuple[list[float], str]:
    """The ratio to each peer, and a row of the table."""
    genbound = options.genbound
    # Starting the program is left out, as is compiling the peer.
    start_up = min(simulate(genbound, name, 2)["seconds"] for _ in range(3))
    first = simulate(genbound, name, 20_000)
    trials = int(options.seconds * 20_000 / (first["seconds"] - start_up))
    peer_trials = []
    for peer in peers:
        time_peer(name, peer, 200, first)
        peer_trials.append(int(options.seconds * time_peer(name, peer, 1000, first)))
    samples = []
    for _ in range(options.rounds):
        paired = simulate(genbound, name, 2 * trials, threads=2)
        alone = simulate(genbound, name, trials)
        scaling = paired["trials_per_second"] / alone["trials_per_second"]
        rates = [time_peer(name, *each, alone) for each in zip(peers, peer_trials, strict=True)]
        samples.append((trials / (alone["seconds"] - start_up), scaling, *rates))
    ours, scaling, *rates = (statistics.median(column) for column in zip(*samples, strict=True))
    command = [str(genbound), "simulate", name, "--trials"]
    memory = [run_with_peak([*command, str(count)]) for count in (trials // 2, 5 * trials)]
    cells = [name, f"{ours:,.0f}", *(f"{rate:,.0f} | {ours / rate:.1f}" for rate in rates)]
    cells += [f"{scaling:.2f}", f"{memory[0]:.0f}, {memory[1]:.0f}"]
    return [ours / rate for rate in rates], f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genbound", type=Path, default=Path("build/genbound"))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0)
    parser.add_argument("--peers", nargs="+", default=["numba_peer"])
    options = parser.parse_args()
    tables = [importlib.import_module(module).PEERS for module in options.peers]
    heads = ["genbound, trials/s"]
    heads += [head for module in options.peers for head in (module, "ratio")]
    heads += ["2 threads ÷ 1", "MiB, and at 10× the trials"]
    print(f"| simulator | {' | '.join(heads)} |\n|---|{'--:|' * len(heads)}")
    all_ratios = []
    for name in tables[0]:
        ratios, row = measure(name, [table[name] for table in tables], options)
        all_ratios.append(ratios)
        print(row, flush=True)
    means = (statistics.geometric_mean(column) for column in zip(*all_ratios, strict=True))
    print("\nGeometric mean of the ratios:", ", ".join(f"{mean:.1f}" for mean in means))


if __name__ == "__main__":
    main()
