"""genbound's own image classifiers. For a network of yours, see `genbound.torch`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ._result import Result
from ._run import command, run, run_in_folder

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _keywords as k

__all__ = ["fetch", "measure", "online", "selftest", "sweep", "train"]


@command("deep", "train")
def train(**options: Unpack[k.DeepTrain]) -> Result:
    """Trains a network on real and on random labels. With out=, it resumes after a stop."""
    return run_in_folder(("deep", "train"), options)


@command("deep", "sweep")
def sweep(file: str | os.PathLike[str], **options: Unpack[k.DeepSweep]) -> Result:
    """Runs an experiment file's trainings. With out=, it resumes after a stop."""
    return run_in_folder(("deep", "sweep"), {"FILE": file, **options})


@command("deep", "online")
def online(file: str | os.PathLike[str] | None = None, **options: Unpack[k.DeepOnline]) -> Result:
    """Trains on data that arrives in micro-batches. With out=, it resumes after a stop."""
    return run_in_folder(("deep", "online"), {"FILE": file, **options})


@command("deep", "measure")
def measure(file: str | os.PathLike[str], **options: Unpack[k.DeepMeasure]) -> Result:
    """Computes the generalization measures of a safetensors file."""
    return run(("deep", "measure"), {"MODEL": file, **options})


@command("deep", "fetch")
def fetch(dataset: str, **options: Unpack[k.DeepFetch]) -> Result:
    """Downloads a data set."""
    return run(("deep", "fetch"), {"DATASET": dataset, **options})


@command("deep", "selftest")
def selftest(**options: Unpack[k.DeepSelftest]) -> Result:
    """Checks a device's kernels against the plain reference."""
    return run(("deep", "selftest"), options)
