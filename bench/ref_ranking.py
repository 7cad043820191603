"""Compares REF's ranking of candidate models with a holdout's, and corrupts labels.

    python bench/ref_ranking.py FILE TARGET [FILE TARGET ...]

For each table, twelve candidates are ranked on five random splits.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SEEDS = range(1, 6)
CANDIDATES = ["--model", "mlp:8,mlp:32,32", "--lr", "0.01,0.001", "--epochs", "5,20,80"]


def ref(*arguments: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["build/genbound", "ref", *arguments, "--json", "--out", folder]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def main() -> None:
    for file, target in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        table = [file, "--target", target]
        print(f"{Path(file).name}, {target}")
        for noise in ("0", "0.2", "0.4", "0.6", "0.8", "1"):
            print(f"  label noise {noise}: REF {ref(*table, '--label-noise', noise)['ref']:.2f}")
        options = [*CANDIDATES, "--holdout", "0.2", "--noise-repeats", "3"]
        rankings = [ref(*table, *options, "--seed", str(seed))["ranking"] for seed in SEEDS]
        for key in ("ref_kendall", "train_loss_kendall", "holdout_place_of_best"):
            values = [ranking[key] for ranking in rankings]
            print(
                f"  {key}: {statistics.mean(values):.2f} ({min(values):.2f} to {max(values):.2f})"
            )


if __name__ == "__main__":
    main()
