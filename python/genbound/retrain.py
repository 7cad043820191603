"""Decide when a deployed model should be retrained. See also `genbound.Monitor`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._result import Result
from ._run import command, run

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _keywords as k

__all__ = ["monitor", "plan"]


@command("retrain", "plan")
def plan(**options: Unpack[k.RetrainPlan]) -> Result:
    """Says how many fresh samples it takes to show that a new model is better."""
    return run(("retrain", "plan"), options)


@command("retrain", "monitor")
def monitor(losses: k.Table, **options: Unpack[k.RetrainMonitor]) -> Result:
    """Goes through a table or an array of losses, and says whether and when to retrain."""
    return run(("retrain", "monitor"), {"FILE": losses, **options})
