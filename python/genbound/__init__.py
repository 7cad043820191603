"""Runs generalization bounds, and gives a verdict or a counterexample.

Every command of the program is a function, with its flags as keywords:

    import genbound as gb

    gb.verify("online.theorem-1", seed=3)
    gb.falsify(gb.Claim("E[top] <= 2", model="top = max(normal(size=n))", search={"n": (1, 99)}))

Each also takes progress=, a function of a stage's name and the fraction of it that is done.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import _core, deep, retrain
from ._claim import Claim
from ._commands import (
    assert_holds,
    claims,
    correlate,
    doctor,
    falsify,
    ref,
    report,
    simulate,
    verify,
)
from ._errors import GenboundWarning, InputError, MachineError, WriteError
from ._monitor import Monitor
from ._result import Result

__version__ = _core.version
__all__ = [
    "Claim",
    "GenboundWarning",
    "InputError",
    "MachineError",
    "Monitor",
    "Result",
    "WriteError",
    "assert_holds",
    "claims",
    "correlate",
    "deep",
    "doctor",
    "falsify",
    "ref",
    "report",
    "retrain",
    "simulate",
    "verify",
]

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> ModuleType:
        # So that only its users wait for PyTorch, or need it.
        if name == "torch":
            return importlib.import_module(".torch", __name__)
        raise AttributeError(f"module 'genbound' has no attribute '{name}'")
