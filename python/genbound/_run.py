"""From a function's arguments to its command's result."""

from __future__ import annotations

import shlex
import tempfile
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from . import _core, _options
from ._call import Front, Progress, warn
from ._lent import Lent
from ._options import Arguments, Path
from ._result import Result

F = TypeVar("F", bound=Callable[..., Result])


def command(*path: str) -> Callable[[F], F]:
    """Ends a function's docstring with the command's own help on each keyword."""

    def document(function: F) -> F:
        lines = [
            f"{option.keyword}: {_core.with_keywords(option.help, _options.flags_of(path))}"
            for option in _options.options_of(path).values()
            if not option.is_positional
        ]
        head, _, body = (function.__doc__ or "").partition("\n")
        function.__doc__ = "\n".join([head, textwrap.dedent(body).rstrip(), "", *lines])
        return function

    return document


def run(path: Path, keywords: Mapping[str, Any]) -> Result:
    """A positional goes by its name in the help, such as FILE."""
    keywords = dict(keywords)
    progress = keywords.pop("progress", None)
    lent = Lent(heeds_clock=keywords.get("budget") is not None)
    given: Arguments = []
    for keyword, value in keywords.items():
        option = _options.option_named(keyword, path)
        if value is not None and _takes_objects(option, path):
            names = lent.file_names(option, value, _lone_column(keywords))
            value = names if option.repeats else names[0]
        given += _options.arguments_of(option, value)
    # In the program's order, so that both give a run the same name.
    order = [option.name for option in _options.options_of(path).values()]
    return _run(path, sorted(given, key=lambda each: order.index(each[0])), lent, progress)


def run_in_folder(path: Path, keywords: Mapping[str, Any]) -> Result:
    """A training needs a folder. Without out=, it has a temporary one, as long as its result."""
    if keywords.get("out") is not None:
        return run(path, keywords)
    scratch = tempfile.TemporaryDirectory(prefix="genbound-")
    result = run(path, {**keywords, "out": scratch.name})
    result.folder, result._scratch = None, scratch
    result.text = "".join(
        line for line in result.text.splitlines(keepends=True) if scratch.name not in line
    )
    return result


def _takes_objects(option: _options.Option, path: Path) -> bool:
    return option.names_input_file and path[0] != "deep"


def _lone_column(keywords: Mapping[str, Any]) -> str:
    return str(keywords.get("column") or ("correct" if keywords.get("correct") else "loss"))


def _run(path: Path, given: Arguments, lent: Lent, progress: Progress | None) -> Result:
    written: dict[str, list[str]] = {}

    def write_command(words: list[str]) -> str:
        call = _options.as_call(*_options.read_command(words), lent.variables)
        written[call] = words
        return call

    def run_again(command: str) -> Result:
        words = written.get(command) or shlex.split(command)
        return _run(*_options.read_command(words), lent, progress)

    with Front(_options.flags_of(path), progress) as front:
        if lent.texts or lent.tables:
            front.write_command = write_command
            front.name_places = lent.name_places
        result = Result(_core.run(path, given, lent, front), front)
    if lent.functions and "simulator's rounding" in " ".join(result.text.split()):
        warn("ties are within rounding; return a count itself, and divide it in the statement")
    if result.get("replay"):
        result._run_again = run_again
    return result
