"""A command's options, and the way between its words and Python's keywords."""

from __future__ import annotations

import difflib
import functools
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._errors import InputError

Path = tuple[str, ...]
# An option's name and one value. A switch has None.
Arguments = list[tuple[str, str | None]]


class Option(NamedTuple):
    name: str
    value: str
    help: str
    repeats: bool
    names_input_file: bool

    @property
    def is_positional(self) -> bool:
        return not self.name.startswith("--")

    @property
    def keyword(self) -> str:
        return self.name.removeprefix("--").replace("-", "_")


@functools.cache
def options_of(path: Path) -> dict[str, Option]:
    """By keyword."""
    options = [Option(*fields) for fields in _core.describe(path)["options"]]
    return {option.keyword: option for option in options}


def flags_of(path: Path) -> list[str]:
    return [option.name for option in options_of(path).values() if not option.is_positional]


def option_named(keyword: str, path: Path) -> Option:
    options = options_of(path)
    if keyword in options:
        return options[keyword]
    known = [name for name, option in options.items() if not option.is_positional]
    close = difflib.get_close_matches(keyword, known, n=1)
    advice = f"did you mean {close[0]}=?" if close else f"it takes: {', '.join(known)}"
    raise InputError(f"{'.'.join(path)} has no keyword {keyword}=; {advice}")


def is_many(value: object) -> bool:
    if getattr(value, "ndim", None) == 0:
        return False
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def word_of(value: Any, option: Option) -> str:
    """Several values are joined by commas."""
    if is_many(value):
        return ",".join(word_of(each, option) for each in value)
    if getattr(value, "ndim", None) == 0:
        # float32(0.1) is meant as 0.1.
        value = float(str(value)) if isinstance(value, np.floating) else value.item()
    if isinstance(value, bool):
        return ("on" if value else "off") if option.value == "on|off" else str(value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, int):
        return str(value)
    if not isinstance(value, str | bytes | os.PathLike):
        raise InputError(f"{option.keyword}= takes numbers or text, not a {type(value).__name__}")
    word = os.fsdecode(value)
    if "\0" in word:
        raise InputError(f"{option.keyword}= cannot hold a zero byte")
    return word


def arguments_of(option: Option, value: Any) -> Arguments:
    if value is None:
        return []
    if not option.value:
        if not isinstance(value, bool | np.bool_):
            raise InputError(f"{option.keyword}= is {value!r}, but must be True or False")
        return [(option.name, None)] if value else []
    if isinstance(value, Mapping) and "=" in option.value:
        words = [f"{key}={word_of(each, option)}" for key, each in value.items()]
    elif option.repeats and is_many(value):
        words = [word_of(each, option) for each in value]
    else:
        words = [word_of(value, option)]
    if not words and not option.is_positional and "=" not in option.value:
        raise InputError(f"{option.keyword}= is empty; leave it out for the default")
    return [(option.name, word) for word in words]


def read_command(words: list[str]) -> tuple[Path, Arguments]:
    """The inverse of a command that genbound wrote."""
    path: Path = ()
    rest = words[1:]
    while rest and rest[0] in _core.describe(path)["subcommands"]:
        path += (rest.pop(0),)
    options = {option.name: option for option in options_of(path).values()}
    positional = next((name for name in options if options[name].is_positional), "")
    given: Arguments = []
    while rest:
        word = rest.pop(0)
        if word.startswith("--") and word in options:
            given.append((word, rest.pop(0) if options[word].value else None))
        else:
            given.append((positional, word))
    return path, given


def as_call(path: Path, given: Arguments, variables: Iterable[str]) -> str:
    """The command in Python. Each of the `variables`, such as <claim>, is written by its name."""

    def literal(word: str | None) -> str:
        if word is None:
            return "True"
        if word in variables:
            return word.strip("<>")
        return word if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d*[1-9])?", word) else repr(word)

    function, chosen = (path[:1], path[1:]) if path[0] == "simulate" else (path, ())
    parts = [repr(word) for word in chosen]
    for option in options_of(path).values():
        values = [literal(word) for name, word in given if name == option.name]
        if option.is_positional:
            parts += values
        elif values:
            value = values[0] if len(values) == 1 else f"[{', '.join(values)}]"
            parts.append(f"{option.keyword}={value}")
    return f"gb.{'.'.join(function)}({', '.join(parts)})"
