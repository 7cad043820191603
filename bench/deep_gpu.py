"""Times whole training steps on a GPU beside PyTorch: one training, and a sweep's worth at once.

    python bench/deep_gpu.py [--genbound build/genbound] [--model resnet20] [--no-peer]

genbound's steps include shuffling and augmentation, and PyTorch's do not. A sweep's rate is the
extra images of a longer command over its extra seconds on the clock, so start-up cancels.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from deep_cpu import write_images

IMAGES = 51_200
SHORT_EPOCHS = 2


def train(options: argparse.Namespace, folder: str, runs: int, epochs: int) -> tuple[float, float]:
    """The command's seconds, and the images a second that its first training reports."""
    command = [options.genbound, "deep", "train", "--data", folder, "--device", "cuda", "--json"]
    command += ["--model", options.model, "--batch", str(options.batch), "--lr", "0.01"]
    command += ["--epochs", str(epochs), "--noise-repeats", str(runs - 1)]
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        done = subprocess.run([*command, "--out", out], check=True, stdout=subprocess.PIPE)
        return time.perf_counter() - start, json.loads(done.stdout)["images_per_second"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genbound", default="build/genbound")
    parser.add_argument("--model", default="resnet20")
    parser.add_argument("--batch", type=int, default=256)
    parser.add_argument("--runs", type=int, default=8, help="trainings at once")
    parser.add_argument("--epochs", type=int, default=12, help="more, in the longer command")
    parser.add_argument("--no-peer", action="store_true", help="leave PyTorch out")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        write_images(Path(folder), IMAGES)
        _, alone = train(options, folder, 1, 5)
        shorter, _ = train(options, folder, options.runs, SHORT_EPOCHS)
        longer, _ = train(options, folder, options.runs, SHORT_EPOCHS + options.epochs)
    together = options.runs * options.epochs * IMAGES / (longer - shorter)
    print(f"| {options.model}, batch {options.batch} | at once | images/s | genbound's ratio |")
    print(f"|---|--:|--:|--:|\n| genbound | 1 | {alone:,.0f} | |")
    print(f"| genbound | {options.runs} | {together:,.0f} | |", flush=True)
    if options.no_peer:
        return

    os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")  # as genbound does
    from torch_gpu import timings

    for way, count, rate in timings(options.model, options.batch, options.runs):
        ratio = (alone if count == 1 else together) / rate
        print(f"| PyTorch, {way} | {count} | {rate:,.0f} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
