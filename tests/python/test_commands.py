"""Each function returns what its command's --json prints."""

import hashlib
import json
import pickle
import subprocess
import sys
import tarfile
from pathlib import Path

import genbound as gb
import numpy as np
import pytest
from genbound import _core

ROOT = Path(__file__).parents[2]
TAIL, ERRORS, TABLE = (ROOT / "examples" / f for f in ("tail.toml", "errors.csv", "table.csv"))
RUNS = ROOT / "tests/fixtures/runs.csv"
TIMINGS = ("seconds", "per_second")
SWEEP = 'format = 1\n[train]\ndataset = "cifar10"\nmodel = "mlp:4"\nepochs = 1\n'
TINY = {"data": "cifar", "device": "cpu", "threads": 1}
TINY_FLAGS = "--data cifar --device cpu --threads 1"

# For each command: its words, and the same as a call.
CASES = {
    "claims": ("sgd online", lambda: gb.claims("sgd", "online")),
    "verify": (
        "online.theorem-1 --set batch=9000 --set learner=fixed,table --seed 3",
        lambda: gb.verify(
            "online.theorem-1", set={"batch": 9000, "learner": ["fixed", "table"]}, seed=3
        ),
    ),
    "falsify": (f"--claims {TAIL} --evaluations 300", lambda: gb.falsify(TAIL, evaluations=300)),
    "simulate": (
        f"--claims {TAIL} --set n=50 --trials 500",
        lambda: gb.simulate(claims=TAIL, trials=500, n=50),
    ),
    "report": ("saved", lambda: gb.report("saved")),
    "ref": (
        f"{TABLE} --target label --epochs 5 --epochs 10 --noise-repeats 2",
        lambda: gb.ref(TABLE, target="label", epochs=[5, 10], noise_repeats=2),
    ),
    "correlate": (
        f"{RUNS} --target gap --control loss --resamples 40",
        lambda: gb.correlate(RUNS, target="gap", control=["loss"], resamples=40),
    ),
    "retrain plan": ("--n 2500 --epsilon 0.05", lambda: gb.retrain.plan(n=2500, epsilon=0.05)),
    "retrain monitor": (
        f"{ERRORS} --baseline 0.1 --alarm-only",
        lambda: gb.retrain.monitor(ERRORS, baseline=0.1, alarm_only=True),
    ),
    "deep train": (
        f"--model mlp:4 --epochs 1 --augment off {TINY_FLAGS}",
        lambda: gb.deep.train(model="mlp:4", epochs=1, augment=False, **TINY),
    ),
    "deep sweep": (
        f"sweep.toml --lr 0.1,0.01 {TINY_FLAGS}",
        lambda: gb.deep.sweep("sweep.toml", lr=[0.1, 0.01], **TINY),
    ),
    "deep online": (
        f"--model mlp:4 --epochs 1 --parts 2 {TINY_FLAGS}",
        lambda: gb.deep.online(model="mlp:4", epochs=1, parts=2, **TINY),
    ),
    "deep measure": (
        f"trained/model.safetensors --measures l2_norm,inv_margin {TINY_FLAGS}",
        lambda: gb.deep.measure(
            "trained/model.safetensors", measures=["l2_norm", "inv_margin"], **TINY
        ),
    ),
    "deep fetch": (
        "cifar10 --data kept --checksum {checksum}",
        lambda: gb.deep.fetch("cifar10", data="kept", checksum=checksum()),
    ),
    "deep selftest": ("--device cpu --short", lambda: gb.deep.selftest(device="cpu", short=True)),
    "doctor": ("", gb.doctor),
}
for simulator in _core.describe(["simulate"])["subcommands"]:
    CASES[f"simulate {simulator}"] = ("--trials 32", lambda s=simulator: gb.simulate(s, trials=32))


def commands(path=()):
    description = _core.describe(path)
    if description["runs"]:
        yield " ".join(path)
    for name in description["subcommands"]:
        yield from commands((*path, name))


def checksum():
    return hashlib.sha256(Path("kept/cifar-10-binary.tar.gz").read_bytes()).hexdigest()


def without_timings(value):
    if isinstance(value, dict):
        return {k: without_timings(v) for k, v in value.items() if not k.endswith(TIMINGS)}
    return [without_timings(each) for each in value] if isinstance(value, list) else value


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A folder with 100 made-up images, an archive of them, a network and a result."""
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "cifar").mkdir()
    (folder / "kept").mkdir()
    rng = np.random.default_rng(1)
    for name in ("data_batch_1.bin", "test_batch.bin"):
        records = rng.integers(0, 256, (100, 3073), dtype=np.uint8)
        records[:, 0] %= 10
        records.tofile(folder / "cifar" / name)
    with tarfile.open(folder / "kept/cifar-10-binary.tar.gz", "w:gz") as archive:
        archive.add(folder / "cifar", "cifar-10-batches-bin")
    (folder / "sweep.toml").write_text(SWEEP)
    gb.deep.train(model="mlp:4", epochs=1, data=folder / "cifar").save(folder / "trained")
    gb.retrain.plan(n=100, epsilon=0.1, out=folder / "saved")
    return folder


@pytest.mark.filterwarnings("ignore::genbound.GenboundWarning")
@pytest.mark.parametrize("command", list(commands()))
def test_a_function_returns_what_its_command_prints(command, inputs, monkeypatch):
    monkeypatch.chdir(inputs)
    words, call = CASES[command]
    before = set(inputs.rglob("*"))
    result = call()
    assert set(inputs.rglob("*")) == before, "nothing is written without out="

    line = f"{command} {words.format(checksum=checksum())} --json".split()
    printed = subprocess.run([sys.executable, "-m", "genbound", *line], capture_output=True)
    assert result.exit_code == printed.returncode
    assert without_timings(result) == without_timings(json.loads(printed.stdout))
    assert pickle.loads(pickle.dumps(result)) == result
    assert len(result.to_frame()) > 0


def test_the_stubs_list_every_keyword():
    script = [sys.executable, ROOT / "scripts/keyword_stubs.py"]
    stubs = Path(gb.__file__).with_name("_keywords.pyi").read_text()
    assert subprocess.run(script, capture_output=True, text=True, check=True).stdout == stubs
    assert "max_trials: The most trials for a cell" in gb.verify.__doc__


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gb.verify(max_trials=3), "^max_trials= is '3'"),
        (lambda: gb.verify(max_trial=3), "did you mean max_trials="),
        (lambda: gb.verify(samples={"x": [1, 2]}), "^samples= needs statement=$"),
        (lambda: gb.verify(rare="no"), "^rare= is 'no', but must be True or False"),
        (lambda: gb.verify(seed=object()), "^seed= takes numbers or text"),
        (lambda: gb.verify([]), "empty"),
        (lambda: gb.verify("online.teorem-1"), "did you mean"),
        (lambda: gb.simulate("sgd", n=0), "^n= is '0'"),
        (lambda: gb.correlate("absent.csv", target="y"), "absent.csv"),
        (lambda: gb.correlate(RUNS, target="gap", measures=[]), "^measures= is empty"),
        (lambda: gb.verify(gb.Claim("E[x] <", model="x = normal()")), "^Claim, statement="),
        (lambda: gb.verify(gb.Claim("E[x] < 1", model="x = norml()")), "^Claim, model=.*norml"),
    ],
)
def test_bad_input_names_the_keyword(call, message):
    with pytest.raises(gb.InputError, match=message) as raised:
        call()
    assert isinstance(raised.value, ValueError)
    assert " --" not in str(raised.value)


def test_a_result_is_saved_as_out_saves_it(tmp_path):
    direct = gb.verify(TAIL, out=tmp_path / "direct").folder
    later = gb.verify(TAIL).save(tmp_path / "later")
    assert (later / "cells.csv").read_text() == (direct / "cells.csv").read_text()
    assert "mine.tail" in (later / "report.html").read_text()
    with pytest.raises(gb.InputError, match="different run"):
        gb.verify(TAIL, seed=2).save(later)


def test_a_notebook_shows_the_verdict_with_or_without_gnuplot(monkeypatch):
    claim = gb.Claim("E[x] <= n", model="x = uniform(0, n)", grid={"n": [1, 2]}, id="=<b>&")
    result = gb.verify(claim)
    page = result._repr_html_()
    assert "holds" in page and "data:image/svg+xml" in page
    assert "=&lt;b&gt;&amp;" in page and "<b>" not in page
    assert list(result.to_frame()["id"]) == ["=<b>&"] * 2
    monkeypatch.setenv("PATH", "")
    page = result._repr_html_()
    assert "holds" in page and "gnuplot is missing" in page


def test_a_claim_is_its_file(tmp_path):
    claim = gb.Claim(
        "P[share - p >= epsilon] <= exp(-n * epsilon^2 / (2 * p * (1 - p)))",
        model="""
            share = binomial(n, p) / n
        """,
        id="mine.tail",
        grid={"p": 0.5, "n": np.array([100, 1000]), "epsilon": (0.05, 0.1)},
        search={"n": (1, 10000), "p": (0.01, 0.99), "epsilon": (0.001, 1.0)},
    )
    (tmp_path / "mine.toml").write_text(claim.to_toml())
    cells = [gb.verify(c)["claims"][0]["cells"] for c in (claim, tmp_path / "mine.toml", TAIL)]
    assert cells[0] == cells[1] == cells[2]
    broken = gb.falsify(claim, evaluations=300)
    assert broken.replay()["claims"][0]["verdict"] == "violated"
    assert eval(broken["replay"])["claims"][0]["verdict"] == "violated"


def test_assert_holds_passes_only_on_holds():
    gb.assert_holds(gb.Claim("E[x] <= 0.6", model="x = uniform()"))
    for statement, assume in [("E[x] <= 0.4", None), ("E[x] <= 0.6", "E[x] > 0.9")]:
        with pytest.raises(AssertionError):
            gb.assert_holds(gb.Claim(statement, model="x = uniform()", assume=assume))
