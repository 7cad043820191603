"""A command's peak memory."""

import subprocess
import time
from pathlib import Path


def run_with_peak(command: list[str]) -> float:
    """In MiB, polled from the kernel: a child's rusage would start at its parent's."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
            time.sleep(0.002)
    return peak / 1024
