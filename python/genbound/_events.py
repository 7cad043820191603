"""TensorBoard's event files, as a log."""

from __future__ import annotations

from pathlib import Path

from ._errors import InputError
from ._tables import Columns


def event_files(path: Path) -> list[Path]:
    found = sorted(path.rglob("*tfevents*")) if path.is_dir() else [path]
    return [file for file in found if "tfevents" in file.name and file.is_file()]


def read_events(path: Path) -> Columns:
    """A record for each step, and a column for each scalar.

    Scalars in a folder below the `path` carry its name, as train/epoch_loss. Where a step is logged
    again, as after a restart, the later value stands.
    """
    try:
        from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
        from tensorboard.util.tensor_util import make_ndarray
    except ImportError as error:
        raise InputError(f"{path} holds TensorBoard's events: pip install tensorboard") from error

    scalars: dict[str, dict[int, float]] = {}
    for file in event_files(path):
        folder = file.parent.relative_to(path).parts if path.is_dir() else ()
        for event in EventFileLoader(str(file)).Load():
            for value in event.summary.value:
                array = make_ndarray(value.tensor)
                if array.ndim == 0 and array.dtype.kind in "fiu":
                    name = "/".join((*folder, value.tag))
                    scalars.setdefault(name, {})[event.step] = float(array)
    if not scalars:
        raise InputError(f"{path}: TensorBoard's events hold no scalar")
    steps = sorted({step for logged in scalars.values() for step in logged})
    scalars.pop("step", None)
    columns: Columns = [("step", [str(step) for step in steps])]
    for name, logged in scalars.items():
        columns.append((name, [repr(logged[step]) if step in logged else "" for step in steps]))
    return columns
