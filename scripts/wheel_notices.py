"""Adds to an unpacked wheel the copyright notices and licences of the libraries in it.

    python scripts/wheel_notices.py FOLDER

They are those that the libraries' Debian packages have installed.
"""

import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

# Their code is in headers, and so is compiled into genbound's own files.
COMPILED_IN = [
    "libcli11-dev",
    "libeigen3-dev",
    "libfast-float-dev",
    "libgnuplot-iostream-dev",
    "librandom123-dev",
    "nlohmann-json3-dev",
]
COMMON_LICENCES = Path("/usr/share/common-licenses")


def ask_dpkg(*words: str) -> list[str]:
    done = subprocess.run(["dpkg-query", *words], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit("A library is from no Debian package, so the wheel would lack its notice.")
    return done.stdout.splitlines()


def packages_of(libraries: list[Path]) -> list[str]:
    """auditwheel has put a hash in each file's name."""
    names = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name, count=1) for path in libraries]
    owners = ask_dpkg("--search", *(f"*/lib/*-linux-gnu/{name}" for name in names))
    return sorted({line.partition(": ")[0] for line in owners})


def add_debian_notices(packages: list[str], folder: Path) -> None:
    shown = "${Package} ${source:Package} ${source:Version}\n"
    rows = [line.split() for line in ask_dpkg("--show", "--showformat", shown, *packages)]
    for package, _, _ in rows:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
    shutil.copytree(COMMON_LICENCES, folder / COMMON_LICENCES.name)
    (folder / "README.txt").write_text(
        "These are the notices of other people's libraries in this wheel. The texts that they\n"
        f"cite from {COMMON_LICENCES} are in {COMMON_LICENCES.name}/.\n\n"
        "Each Debian package, and the command that gets its source code:\n\n"
        + "".join(f"{name}: apt-get source {source}={version}\n" for name, source, version in rows)
    )


def add_nanobind_notices(folder: Path) -> None:
    files = {path.name: path for path in metadata.files("nanobind") or []}
    (folder / "nanobind.txt").write_text(files["LICENSE"].read_text())
    # nanobind holds this library, whose licence is the comment at the top of its header.
    (folder / "robin-map.txt").write_text(files["robin_map.h"].read_text().partition("#")[0])


def main(wheel: Path) -> None:
    if shutil.which("dpkg-query") is None:
        print("This is not Debian, so the wheel lacks its libraries' notices.", file=sys.stderr)
        return
    folder = next(wheel.glob("*.dist-info")) / "notices"
    folder.mkdir()
    carried = packages_of(sorted((wheel / "genbound.libs").iterdir()))
    add_debian_notices(carried + COMPILED_IN, folder)
    add_nanobind_notices(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
