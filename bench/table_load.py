"""Times genbound's table reader beside pandas, on tables of 50 columns and growing length.

    python bench/table_load.py [--genbound build/genbound] [--rounds 3]

genbound's time covers reading the file, parsing every cell and preparing the features, on all
cores; pandas uses one. It needs NumPy and pandas, and 1 GB of temporary space.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from peak_memory import run_with_peak


def write_table(path: Path, rows: int) -> None:
    block = pd.DataFrame(np.random.default_rng(1).normal(size=(50_000, 50))).add_prefix("c")
    header, body = block.to_csv(index=False, float_format="%.6g").split("\n", 1)
    with path.open("w") as file:
        file.write(header + "\n")
        for _ in range(rows // len(block)):
            file.write(body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genbound", type=Path, default=Path("build/genbound"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(
        "| rows | MB | pandas, MB/s | genbound, MB/s | ratio | peak MiB |\n"
        "|--:|--:|--:|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for rows in (250_000, 500_000, 1_000_000):
            path = Path(folder, "table.csv")
            write_table(path, rows)
            megabytes = path.stat().st_size / 1e6
            command = [str(options.genbound), "ref", str(path), "--target", "c0"]
            command += ["--epochs", "1", "--lr", "0.1", "--noise-repeats", "1", "--json"]
            command += ["--out", str(Path(folder, str(rows)))]
            ours, theirs = [], []
            for _ in range(options.rounds):
                output = subprocess.run(command, capture_output=True, check=True).stdout
                ours.append(megabytes / json.loads(output)["load_seconds"])
                start = time.perf_counter()
                pd.read_csv(path)
                theirs.append(megabytes / (time.perf_counter() - start))
            speed, peer = statistics.median(ours), statistics.median(theirs)
            print(
                f"| {rows:,} | {megabytes:.0f} | {peer:.0f} | {speed:.0f} | {speed / peer:.2f} "
                f"| {run_with_peak(command):.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
