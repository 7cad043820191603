"""A monitor to feed as the losses arrive."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _options
from ._call import Front
from ._errors import InputError
from ._tables import as_array

PATH = ("retrain", "monitor")
PICKLE_FORMAT = 1


class Monitor:
    """The test of `retrain.monitor`, row by row and in constant memory. It can be pickled.

    With a baseline, it alarms once a model's mean loss has risen above that. Without one, `update`
    takes two losses, and it alarms once the candidate is better than the deployed model. However
    often you look, a false alarm has a chance of at most delta / 2.
    """

    def __init__(
        self,
        baseline: float | None = None,
        *,
        margin: float = 0,
        min: float = 0,
        max: float = 1,
        delta: float = 0.05,
        test: Literal["change", "mean"] = "change",
        restart_every: int | None = None,
        skip_missing: bool = False,
    ) -> None:
        keywords = {"baseline": baseline, "margin": margin, "min": min, "max": max, "delta": delta}
        others = {"test": test, "restart_every": restart_every, "skip_missing": skip_missing}
        self._start({**keywords, **others})

    def update(self, loss: ArrayLike, candidate: ArrayLike | None = None) -> bool:
        """Takes one row or several. Returns whether the alarm has been raised, now or before.

        If one of the rows is refused, none is taken.
        """
        if (candidate is None) == (self._keywords["baseline"] is None):
            raise InputError("update takes one loss with a baseline=, and two without one")
        losses = _rows(loss)
        with Front(_options.flags_of(PATH)):
            self._monitor.update(losses, losses if candidate is None else _rows(candidate))
        return self.alarm_row is not None

    @property
    def alarm_row(self) -> int | None:
        """The row, from 1, at which the alarm was raised."""
        return self._monitor.alarm_row()

    @property
    def change_row(self) -> int | None:
        """After an alarm of the "change" test: an estimate of the row at which the rise began."""
        return self._monitor.change_row()

    @property
    def rows(self) -> int:
        return self._monitor.rows()

    @property
    def mean(self) -> float:
        """Of the losses so far, or of the deployed model's less the candidate's."""
        return self._monitor.mean()

    @property
    def log_wealth(self) -> float:
        """The evidence so far. The alarm is raised when it reaches `log_threshold`."""
        return self._monitor.log_wealth()

    @property
    def log_threshold(self) -> float:
        return self._monitor.threshold()

    def __repr__(self) -> str:
        alarm = "no alarm" if self.alarm_row is None else f"alarm at row {self.alarm_row}"
        return f"<Monitor: {self.rows} rows, {alarm}>"

    def __getstate__(self) -> dict[str, Any]:
        return {"format": PICKLE_FORMAT, "keywords": self._keywords, "state": self._monitor.state()}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        if pickled["format"] > PICKLE_FORMAT:
            raise InputError("this Monitor was pickled by a newer genbound")
        self._start(pickled["keywords"])
        self._monitor.resume(pickled["state"])

    def _start(self, keywords: dict[str, Any]) -> None:
        self._keywords = keywords
        given: _options.Arguments = [("--alarm-only", None)]
        for keyword, value in keywords.items():
            given += _options.arguments_of(_options.option_named(keyword, PATH), value)
        with Front(_options.flags_of(PATH)):
            self._monitor = _core.Monitor(given)


Monitor.__module__ = "genbound"


def _rows(losses: ArrayLike) -> NDArray[np.float64]:
    try:
        array = np.ma.filled(as_array(losses).astype(np.float64), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"update takes numbers: {error}") from None
    if array.ndim > 1:
        raise InputError(f"update takes one loss for each row, not the shape {array.shape}")
    return np.ascontiguousarray(array)
