"""Prints python/genbound/_keywords.pyi: each command's keywords, from its own list of options."""

from collections.abc import Iterator

from genbound import _core
from genbound._options import Option, Path, options_of

HEAD = '''"""The keywords of each command. scripts/keyword_stubs.py writes this file."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias, TypedDict

from ._claim import Claim

Path: TypeAlias = str | PathLike[str]
# A path, a DataFrame, a dict of arrays, a list of records, or one array.
Table: TypeAlias = Any
Number: TypeAlias = float | Iterable[float] | str
Text: TypeAlias = str | Iterable[str]
Pairs: TypeAlias = Mapping[str, Any] | Text

class Common(TypedDict, total=False):
    progress: Callable[[str, float], object] | None'''


def type_of(option: Option, path: Path) -> str:
    if not option.value or option.value == "on|off":
        return "bool"
    if option.name == "--claims":
        return "Path | Claim | Iterable[Claim]"
    if option.value == "DIR" or (option.names_input_file and path[0] == "deep"):
        return "Path"
    if option.names_input_file:
        return "Table"
    if "=" in option.value:
        return "Pairs"
    is_number = option.value.split(",")[0] in ("N", "X", "A", "PART", "ROWS", "SECONDS")
    return "Number" if is_number else "Text"


def commands(path: Path = ()) -> Iterator[Path]:
    description = _core.describe(path)
    if description["runs"]:
        yield path
    for name in description["subcommands"]:
        yield from commands((*path, name))


def main() -> None:
    print(HEAD)
    for path in commands():
        options = [option for option in options_of(path).values() if not option.is_positional]
        # These two take other keywords, as their first argument decides.
        if options and path[0] not in ("simulate", "ref"):
            print(f"\nclass {''.join(map(str.title, path))}(Common, total=False):")
            for option in options:
                print(f"    {option.keyword}: {type_of(option, path)} | None")


if __name__ == "__main__":
    main()
