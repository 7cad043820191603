"""An installed genbound, and a user's folder in which the commands of the docs have been run."""

import os
import shutil
import subprocess
from pathlib import Path

import docs_commands
import pytest
import stand_ins

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    install = ["cmake", "--install", ROOT / "build", "--prefix", folder / "first"]
    subprocess.run(install, check=True, capture_output=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="session")
def bash(prefix, home):
    """Runs a command in the user's folder, with the installed genbound first on PATH."""
    environment = os.environ | {
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "XDG_CACHE_HOME": str(home / ".cache"),
        "CUDA_VISIBLE_DEVICES": "",
        "no_proxy": "127.0.0.1",
        "OMP_WAIT_POLICY": "passive",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }

    def run(command, code=0):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == code, f"{command}\n{done.stdout}{done.stderr}"
        return done

    return run


@pytest.fixture(scope="session")
def walked(bash, home):
    """Runs every command of the docs, checks its exit code, and returns what each printed."""
    printed = {}
    records = "experiments/runs/medium/figure1-cifar10"  # the docs read it from a checkout
    shutil.copytree(ROOT / records, home / records)
    with stand_ins.provided(home, bash) as mirror:
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
            for step in docs_commands.steps_of(page):
                if step.saves_as:
                    (home / step.saves_as).write_text(step.text)
                elif not docs_commands.is_run_elsewhere(step.text):
                    command = docs_commands.scaled_down(step.text, mirror)
                    printed[page.name, step.text] = bash(command, step.exit_code).stdout
    return printed
