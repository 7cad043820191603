"""What the functions share that take a user's own learner, and so have no command line."""

import operator
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ._errors import InputError
from ._options import Arguments, Option, arguments_of

_INCIDENTAL = ("out", "threads", "epoch_losses")


def as_flags(keywords: Mapping[str, Any]) -> list[str]:
    return ["--" + keyword.replace("_", "-") for keyword in keywords]


def arguments(keywords: Mapping[str, Any]) -> Arguments:
    options = [Option(flag, "X", "", False, False) for flag in as_flags(keywords)]
    return [pair for option in options for pair in arguments_of(option, keywords[option.keyword])]


def call_text(function: str, objects: list[str], keywords: Mapping[str, Any]) -> str:
    """For a result's `command`."""
    given = [f"{k}={v!r}" for k, v in keywords.items() if v is not None and k not in _INCIDENTAL]
    return f"gb.{function}({', '.join(objects + given)})"


def whole_number(value: Any, keyword: str, least: int) -> int:
    try:
        if not isinstance(value, bool) and least <= operator.index(value) < 2**64:
            return operator.index(value)
    except TypeError:
        pass
    raise InputError(f"{keyword}= is {value!r}, but must be a whole number from {least}")


@contextmanager
def noting(circumstance: str | None) -> Iterator[None]:
    """A user's exception stays itself. From Python 3.11, its traceback ends with this note."""
    try:
        yield
    except Exception as error:
        if circumstance and hasattr(error, "add_note") and not isinstance(error, InputError):
            error.add_note(f"genbound: {circumstance}")
        raise


def on_random_labels(classes: int) -> str:
    kind = "uniform classes" if classes else "Gaussian, and so may lie outside the real ones' range"
    return f"this happened in a run on random labels, which are {kind}"


def one_of(value: object, keyword: str, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{keyword}= is {value!r}, but must be {' or '.join(map(repr, choices))}")
