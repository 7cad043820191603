"""The global random generators, which a user's models, data sets and loops draw from."""

import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch

# Threads share those generators, so two calls at once could neither repeat nor restore them.
_one_call = threading.RLock()


def reseed(seed: int) -> None:
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed_all(seed)
    np.random.seed(seed % 2**32)
    random.seed(seed)


@contextmanager
def kept(generators: Sequence[torch.Generator]) -> Iterator[None]:
    """Leaves these generators as they were."""
    states = [generator.get_state() for generator in generators]
    try:
        yield
    finally:
        for generator, state in zip(generators, states, strict=True):
            generator.set_state(state)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seeds the global generators, allows gradients, and puts all back afterwards."""
    on_gpus = list(torch.cuda.default_generators) if torch.cuda.is_initialized() else []
    with _one_call, kept([torch.default_generator, *on_gpus]):
        of_numpy, of_python = np.random.get_state(), random.getstate()
        try:
            reseed(seed)
            with torch.inference_mode(False), torch.enable_grad():
                yield
        finally:
            np.random.set_state(of_numpy)
            random.setstate(of_python)
