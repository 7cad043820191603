"""Python's side of a call into C++: what it says is put in Python's terms."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Callable, Iterable
from types import TracebackType

from . import _core
from ._errors import GenboundWarning, InputError, MachineError, WriteError

Progress = Callable[[str, float], object]


class Front:
    """What C++ reports to, always on the caller's thread.

    As a context manager, it rewrites the messages of genbound's own errors.
    """

    def __init__(self, flags: Iterable[str] = (), progress: Progress | None = None) -> None:
        if progress is not None and not callable(progress):
            raise InputError("progress= takes a function of a stage's name and a fraction")
        self.flags = list(flags)
        self.progress = progress
        self.told: list[str] = []
        self.write_command: Callable[[list[str]], str] | None = None
        self.name_places: Callable[[str], str] = str

    def in_our_terms(self, text: str) -> str:
        lines = self.name_places(text).split("\n")
        return "\n".join(_core.with_keywords(line, self.flags) for line in lines)

    def warn(self, message: str) -> None:
        warn(self.in_our_terms(message))

    def tell(self, line: str) -> None:
        self.told.append(line)

    def advance(self, stage: str, fraction: float) -> None:
        if self.progress is not None:
            self.progress(stage, fraction)

    def __enter__(self) -> Front:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if isinstance(error, InputError | MachineError | WriteError):
            error.args = (self.in_our_terms(str(error)),)


def warn(message: str) -> None:
    """Warns at the user's line."""
    package = os.path.dirname(__file__) + os.sep
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, GenboundWarning, stacklevel=level)
