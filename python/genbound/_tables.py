"""Tables in memory, and the files that only Python can read, as columns for C++."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

# In an array NaN is a gap, and in a list "" is.
Cells: TypeAlias = "NDArray[np.float64] | list[str]"
Columns: TypeAlias = list[tuple[str, Cells]]

PANDAS_READERS = {
    ".parquet": "read_parquet",
    ".feather": "read_feather",
    ".xlsx": "read_excel",
    ".xls": "read_excel",
    ".ods": "read_excel",
}


def read_with_pandas(path: Path) -> Any:
    try:
        return getattr(importlib.import_module("pandas"), PANDAS_READERS[path.suffix.lower()])(path)
    except Exception as error:
        raise InputError(f"pandas cannot read {path}: {error}") from error


def columns_of(table: Any, name: str, lone_column: str) -> Columns:
    """From a DataFrame, a dict of arrays, records, or one array, which is `lone_column`."""
    columns = [(str(key), _cells(values, key, name)) for key, values in _named(table, lone_column)]
    if not columns or len(columns[0][1]) == 0:
        raise InputError(f"{name} is empty")
    for key, cells in columns:
        if len(cells) != len(columns[0][1]):
            raise InputError(
                f"{name}: '{key}' has {len(cells)} values, "
                f"but '{columns[0][0]}' has {len(columns[0][1])}"
            )
    return columns


def with_nan_logged(columns: Columns) -> Columns:
    """In an array of losses NaN is a loss. Only beside other columns is it a gap."""
    name, cells = columns[0]
    if len(columns) > 1 or isinstance(cells, list):
        return columns
    return [(name, [repr(loss) for loss in cells.tolist()])]


def as_array(values: Any) -> NDArray[Any]:
    """Tensors too, wherever they are."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if str(values.dtype) == "torch.bfloat16" else values
    return np.asanyarray(values)


def _named(table: Any, lone_column: str) -> list[tuple[Any, Any]]:
    if hasattr(table, "index") and hasattr(table, "columns"):
        # An index with a name holds data, as after groupby.
        levels = [key for key in table.index.names if key is not None and key not in table.columns]
        named = [(key, table.index.get_level_values(key)) for key in levels] + list(table.items())
        return [("_".join(map(str, key)) if isinstance(key, tuple) else key, v) for key, v in named]
    if isinstance(table, Mapping):
        return list(table.items())
    if hasattr(table, "column_names") or hasattr(table, "columns"):
        return [(key, table[key]) for key in getattr(table, "column_names", None) or table.columns]
    if getattr(getattr(table, "dtype", None), "names", None):
        return [(key, table[key]) for key in table.dtype.names]
    if isinstance(table, list | tuple) and all(isinstance(row, Mapping) for row in table):
        keys = dict.fromkeys(key for row in table for key in row)
        return [(key, [row.get(key) for row in table]) for key in keys]
    return [(lone_column, table)]


def _cells(values: Any, key: object, name: str) -> Cells:
    if isinstance(values, list | tuple):
        values = [each.item() if hasattr(each, "detach") else each for each in values]
        if not all(isinstance(each, int | float | np.number) for each in values):
            return [_cell(each) for each in values]
    array = as_array(values)
    if array.ndim != 1:
        raise InputError(
            f"{name}: '{key}' is a {type(values).__name__} of shape {array.shape}; "
            "a table is a path, a DataFrame, or a dict of arrays with one value for each row"
        )
    if np.ma.is_masked(array):
        return [_cell(each) for each in array.tolist()]
    if array.dtype in (np.float16, np.float32):
        array = array.astype(str).astype(np.float64)  # float32(0.1) is meant as 0.1
    if array.dtype.kind == "f" or (
        array.dtype.kind in "iu" and np.abs(array, dtype=float).max(initial=0) < 2**53
    ):
        return np.ascontiguousarray(array, dtype=np.float64)
    return [_cell(each) for each in array]


def _cell(value: object) -> str:
    pandas = sys.modules.get("pandas")
    if value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT)):
        return ""
    if isinstance(value, float | np.floating | np.datetime64) and np.isnan(value):
        return ""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
