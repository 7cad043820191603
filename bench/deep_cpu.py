"""Times whole training steps of `genbound deep train` on the CPU, beside PyTorch at its best.

    python bench/deep_cpu.py [--genbound build/genbound] [--model resnet20] [--rounds 3]

Both train on the same random images, held in memory. genbound's steps include augmentation, and
PyTorch's do not. PyTorch gets warm-up steps and the better of its two layouts. It needs PyTorch.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

BATCHES = 4
LAYOUTS = ("channels_last", "contiguous_format")


@dataclass
class Run:
    output: str
    processor_seconds: float
    peak_mib: float


def run(command: list[str]) -> Run:
    """A child's peak starts at its parent's, so this process must not import PyTorch."""
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            errors.seek(0)
            sys.exit(f"{command[0]} failed:\n{errors.read()}")
    return Run(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def write_images(folder: Path, count: int) -> None:
    records = np.random.default_rng(1).integers(256, size=(count, 3073), dtype=np.uint8)
    records[:, 0] %= 10
    records.tofile(folder / "data_batch_1.bin")
    records[:16].tofile(folder / "test_batch.bin")


def time_pytorch(options: argparse.Namespace) -> float:
    import torch
    from torch_models import build

    folder, threads, precision, layout_name = options.peer
    torch.set_num_threads(int(threads))
    layout = getattr(torch, layout_name)
    records = torch.from_numpy(np.fromfile(Path(folder, "data_batch_1.bin"), np.uint8))
    records = records.view(-1, 3073)
    images = (records[:, 1:].reshape(-1, 3, 32, 32) / 64 - 2).contiguous(memory_format=layout)
    batches = list(
        zip(images.split(options.batch), records[:, 0].long().split(options.batch), strict=True)
    )
    model = build(options.model, 1, 3, 10).to(memory_format=layout)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9, weight_decay=5e-4)

    def step(x: torch.Tensor, labels: torch.Tensor) -> None:
        optimizer.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16"):
            loss = torch.nn.functional.cross_entropy(model(x), labels)
        loss.backward()
        optimizer.step()

    for batch in batches[:2]:
        step(*batch)
    clock = time.process_time if options.processor_time else time.perf_counter
    start = clock()
    for batch in batches * options.epochs:
        step(*batch)
    return float(options.epochs * len(images) / (clock() - start))


def time_genbound(options: argparse.Namespace, setting: list[str]) -> tuple[float, float]:
    folder, threads, precision = setting

    def train(epochs: int) -> Run:
        command = [str(options.genbound), "deep", "train", "--data", folder, "--device", "cpu"]
        command += ["--model", options.model, "--batch", str(options.batch), "--lr", "0.01"]
        command += ["--epochs", str(epochs), "--noise-repeats", "0", "--precision", precision]
        with tempfile.TemporaryDirectory() as out:
            return run([*command, "--threads", threads, "--out", out, "--json"])

    longer = train(options.epochs + 1)
    if not options.processor_time:
        return json.loads(longer.output)["images_per_second"], longer.peak_mib
    seconds = longer.processor_seconds - train(1).processor_seconds
    return options.epochs * BATCHES * options.batch / seconds, longer.peak_mib


def compare(options: argparse.Namespace, setting: list[str]) -> str:
    ours: list[tuple[float, float]] = []
    theirs: dict[str, list[Run]] = {layout: [] for layout in LAYOUTS}
    for _ in range(options.rounds):
        ours.append(time_genbound(options, setting))
        for layout, runs in theirs.items():
            runs.append(run([sys.executable, *sys.argv, "--peer", *setting, layout]))
    speed = statistics.median(rate for rate, _ in ours)
    peers = [statistics.median(float(r.output) for r in runs) for runs in theirs.values()]
    peer_peak = min(r.peak_mib for runs in theirs.values() for r in runs)
    return (
        f"| {setting[2]} | {setting[1]} | {peers[0]:,.0f} | {peers[1]:,.0f} | {speed:,.0f} "
        f"| {speed / max(peers):.2f} | {peer_peak:,.0f} | {max(peak for _, peak in ours):,.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genbound", type=Path, default=Path("build/genbound"))
    parser.add_argument("--model", default="resnet20")
    parser.add_argument("--batch", type=int, default=256)
    parser.add_argument("--epochs", type=int, default=2, help=f"of {BATCHES} steps each")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", nargs="+", default=["1", "2"])
    has_bf16 = "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    parser.add_argument(
        "--precisions", nargs="+", default=["fp32", "bf16"] if has_bf16 else ["fp32"]
    )
    parser.add_argument(
        "--processor-time",
        action="store_true",
        help="count processor time, not the clock's: for one thread on a busy machine",
    )
    parser.add_argument("--peer", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        print(time_pytorch(options))
        return
    print(
        "| precision | threads | PyTorch channels-last, images/s | contiguous | genbound | ratio "
        "| PyTorch, peak MiB | genbound |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as folder:
        write_images(Path(folder), BATCHES * options.batch)
        for precision in options.precisions:
            for threads in options.threads:
                print(compare(options, [folder, threads, precision]), flush=True)


if __name__ == "__main__":
    main()
