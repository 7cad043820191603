"""The `genbound` command. It stands outside the package, so that it starts without NumPy."""

import os
import sys


def main() -> None:
    """Puts the program in this process's place, so signals and exit codes are the program's."""
    program = os.path.join(os.path.dirname(__file__), "genbound", "genbound")
    try:
        os.execv(program, ["genbound", *sys.argv[1:]])
    except OSError as error:
        print(f"genbound: cannot start {program}: {error.strerror}", file=sys.stderr)
        sys.exit(3)
