"""What a command returns."""

from __future__ import annotations

import base64
import html
import importlib
import io
import json
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _core
from ._call import Front
from ._errors import InputError

if TYPE_CHECKING:
    import pandas


class Result(dict[str, Any]):
    """The command's JSON document, as a dict.

    text: what the command prints.
    exit_code: what it exits with: 1 if a check failed or a counterexample was found.
    folder: where it was saved, or None.
    """

    def __init__(self, output: _core.Output, front: Front) -> None:
        document, text, self.exit_code, folder = output
        super().__init__(json.loads(document))
        self.text = front.in_our_terms("".join(f"{line}\n" for line in front.told) + text)
        self.folder = Path(folder).absolute() if folder else None
        self._document = document
        self._run_again: Callable[[str], Result] | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def to_frame(self, table: str | None = None) -> pandas.DataFrame:
        """One of the tables of its result folder, such as "cells" or "claims", by its name."""
        pd = importlib.import_module("pandas")
        tables = json.loads(_core.tables(self._document, Front())[0]) if self._has_report() else {}
        tables = {name.removesuffix(".csv"): text for name, text in tables.items()}
        if table is None and not tables:
            return pd.json_normalize(self.get("claims", dict(self)), max_level=1)
        table = table or ("cells" if "cells" in tables else next(iter(tables)))
        if table not in tables:
            raise InputError(f"there is no table '{table}'; this result has: {', '.join(tables)}")
        # The quote keeps a spreadsheet from running a cell, and is no part of it.
        text = re.sub(r"""(^"?|,"?)'(?=\s*[=+@-]|\t|\r)""", r"\1", tables[table], flags=re.M)
        return pd.read_csv(io.StringIO(text), keep_default_na=False, na_values=[""])

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Writes result.json, the tables, the figures and report.html. Returns the folder."""
        if not self._has_report():
            raise InputError("this kind of result has no folder; use json.dump")
        with Front() as front:
            front.name_places = lambda message: message.replace(" with --out", "")
            if self.folder is not None and self.folder == Path(folder).absolute():
                return self.folder
            if self._scratch or (self.folder and self["kind"] in ("train", "sweep", "online")):
                source = self._scratch.name if self._scratch else str(self.folder)
                output = _core.copy(source, os.fspath(folder), front)
            else:
                output = _core.save(self._document, os.fspath(folder), front)
        self.folder = Path(output[3]).absolute()
        return self.folder

    def replay(self) -> Result:
        """Runs the command that repeats the setting which `falsify` reports."""
        if not self.get("replay"):
            raise InputError("this result has no setting to replay")
        if self._run_again is None:
            raise InputError(f"a copy of a result has lost its claim; run: {self['replay']}")
        return self._run_again(self["replay"])

    def __repr__(self) -> str:
        return self.text.rstrip()

    def __reduce__(self) -> tuple[Any, ...]:
        output = (self._document, self.text, self.exit_code, os.fspath(self.folder or ""))
        return Result, (output, Front())

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return f'<pre style="overflow-x: auto">{html.escape(repr(self))}</pre>{self._figure()}'

    def _has_report(self) -> bool:
        return "run_id" in self and self["kind"] != "selftest"

    def _figure(self) -> str:
        if not self._has_report():
            return ""
        with tempfile.TemporaryDirectory() as folder:
            document, problem, _, _ = _core.draw_first_figure(self._document, folder, Front())
            figure = json.loads(document)
            if problem or not figure:
                return f"<p>{html.escape(problem)}</p>" if problem else ""
            svg = base64.b64encode(Path(folder, figure["name"] + ".svg").read_bytes()).decode()
        caption = html.escape(figure["caption"])
        return (
            f'<img src="data:image/svg+xml;base64,{svg}" alt="{caption}" '
            f'width="{figure["width"]}" style="max-width: 100%; background: white"><p>{caption}</p>'
        )
