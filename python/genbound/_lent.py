"""The objects that stand in for files in one call."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _events, _tables
from ._claim import Claim
from ._errors import InputError
from ._function import Function
from ._options import Option


class Lent:
    """C++ looks a file's name up here before it opens one."""

    def __init__(self, heeds_clock: bool = False) -> None:
        self._heeds_clock = heeds_clock
        self.texts: dict[str, str] = {}
        self.tables: dict[str, _tables.Columns] = {}
        self.functions: dict[str, Function] = {}
        # Those that no file stands behind.
        self.variables: set[str] = set()
        self._places: list[str] = []

    def file_names(self, option: Option, value: Any, lone_column: str) -> list[str]:
        """What the option gets for a path, an object, or a list of them."""
        if option.name == "--claims" and not _is_path(value):
            return [self._claims(list(value) if isinstance(value, Sequence) else [value])]
        variable = "table" if option.is_positional else option.keyword
        if option.repeats and isinstance(value, list | tuple) and all(map(_is_input, value)):
            variables = [f"{variable}[{i}]" for i in range(len(value))]
            if len(value) == 1:
                variables = [variable]
            pairs = zip(value, variables, strict=True)
            return [self._table(option, *each, lone_column) for each in pairs]
        return [self._table(option, value, variable, lone_column)]

    def name_places(self, message: str) -> str:
        """Names a Claim's keyword in place of a line of the file that was made of it."""
        return re.sub(
            r"<claim>, line (\d+)(, column \d+)?", lambda at: self._places[int(at[1]) - 1], message
        )

    def _claims(self, claims: list[Claim]) -> str:
        lines: list[str] = []
        for number, claim in enumerate(claims, 1):
            if not isinstance(claim, Claim):
                raise InputError(f"claims= takes a path or Claims, not a {type(claim).__name__}")
            keys = claim.file_keys(number if len(claims) > 1 else None)
            if claim.function is not None:
                keys["simulator"] = f"function {number}"
                self.functions[keys["simulator"]] = claim.function.for_a_run(self._heeds_clock)
            lines += Claim.toml_lines(keys)
            place = f"claim {keys['id']}" if len(claims) > 1 else "Claim"
            self._places += [place] + [f"{place}, {key}=" for key in keys]
        self.texts["<claim>"] = "\n".join(lines)
        self.variables.add("<claim>")
        return "<claim>"

    def _table(self, option: Option, value: Any, variable: str, lone_column: str) -> str:
        is_log = option.value.startswith("LOG")
        if _is_path(value):
            name = os.fsdecode(value)
            if is_log and _events.event_files(Path(name)):
                self.tables[name] = _events.read_events(Path(name))
            if Path(name).suffix.lower() not in _tables.PANDAS_READERS:
                return name
            value = _tables.read_with_pandas(Path(name))
        else:
            name = f"<{variable}>"
            self.variables.add(name)
        if option.name == "--samples" and isinstance(getattr(value, "name", None), str):
            lone_column = value.name
        columns = _tables.columns_of(value, name, lone_column)
        self.tables[name] = _tables.with_nan_logged(columns) if is_log else columns
        return name


def _is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _is_input(value: Any) -> bool:
    """As against a number or a record, of which a list is itself one table."""
    if isinstance(value, Mapping):
        return all(map(_is_input, value.values())) and not any(map(_is_path, value.values()))
    return _is_path(value) or isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
