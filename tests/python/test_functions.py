"""A Python function as a simulator."""

import math
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import genbound as gb
import numpy as np
import pytest


def largest(rng, trials, n):
    return {"top": rng.standard_normal((trials, n)).max(axis=1)}


def fixed_noise(trials):
    return np.random.RandomState(42).normal(size=trials)


def of_largest(statement, **keys):
    keys = {"grid": {"n": [2, 3]}, "search": {"n": (2, 1000)}, "whole": ["n"], **keys}
    return gb.Claim(statement, **{"simulator": largest, **keys})


def decided(claim, **options):
    result = gb.verify(claim, **options)["claims"][0]
    return result["verdict"], result["evidence"]


def test_a_function_agrees_with_its_model_and_the_closed_form():
    model = of_largest("E[top] <= 1", simulator=None, model="top = max(normal(size=n))")
    for claim in (of_largest("E[top] <= 1"), model):
        top = gb.simulate(claim, n=3, trials=200_000)["quantities"]["top"]
        assert top["se"] < 0.002
        assert abs(top["mean"] - 1.5 / math.sqrt(math.pi)) < 4 * top["se"]
        cells = gb.verify(claim, set={"n": [3, 5]})["claims"][0]["cells"]
        assert [cell["verdict"] for cell in cells] == ["holds", "violated"]


def test_a_false_bound_is_broken_and_a_true_one_is_not():
    broken = gb.falsify(of_largest("E[top] <= sqrt(log(n))"), budget=20)
    assert broken["found"] and 9 <= broken["params"]["n"] <= 18  # it first fails at 9
    assert broken.replay()["claims"][0]["verdict"] == "violated"
    assert not gb.falsify(of_largest("E[top] <= sqrt(2 * log(n))"), evaluations=40)["found"]


def test_the_seed_alone_decides_the_numbers():
    claim = of_largest("E[top] <= 0.86")
    one, two, other = (
        gb.verify(claim, seed=seed, threads=threads)["claims"][0]["cells"]
        for seed, threads in [(1, 1), (1, 3), (2, 1)]
    )
    assert one == two != other


def test_no_trial_is_drawn_twice_even_by_spawned_generators():
    seen = []

    def spawning(rng, trials):
        child = np.random.default_rng(rng.bit_generator._seed_seq.spawn(1)[0])
        seen.append(child.random(trials))
        return {"x": seen[-1]}

    gb.simulate(gb.Claim("E[x] <= 1", simulator=spawning, cost=1e-6), trials=5000)
    counted = np.concatenate([batch for batch in seen if len(batch) > 64])
    assert len(np.unique(counted)) == len(counted) == 5000


def test_evidence_follows_what_is_known_of_the_values():
    def coins(rng, trials, n):
        heads = rng.binomial(n, 0.5, trials)
        return {"heads": heads, "none": heads == 0}

    def claim(statement, **keys):
        return gb.Claim(statement, simulator=coins, grid={"n": 4}, **keys)

    assert decided(claim("E[heads] <= 2.2")) == ("holds", "asymptotic")
    proven = claim("E[heads] <= 2.2", range=lambda n: {"heads": (0, n)})
    assert decided(proven) == ("holds", "finite-sample")
    assert decided(claim("E[none] <= 1 / 20")) == ("violated", "finite-sample")
    assert decided(claim("P[none] <= 1 / 12")) == ("holds", "finite-sample")
    with pytest.raises(gb.InputError, match=r"heads is 4 .* \[0, 3\]"):
        decided(claim("E[heads] <= 2.2", range={"heads": (0, 3)}))


@pytest.mark.filterwarnings("ignore:.*rounding")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rounding_breaks_no_identity(dtype):
    def sums(rng, trials):
        a, b, c = rng.random((3, trials)).astype(dtype) / dtype(3)
        return {"left": (a + b) + c, "right": a + (b + c), "gap": (a + b) + c - (a + (b + c))}

    for statement in ("always[left <= right]", "always[gap <= 0]", "P[gap > 0] <= 0.01"):
        assert decided(gb.Claim(statement, simulator=sums), max_trials=4096)[0] != "violated"
    assert decided(gb.Claim("always[left <= right - 0.001]", simulator=sums))[0] == "violated"


@pytest.mark.filterwarnings("ignore:.*rounding")
def test_rounding_is_seen_in_a_large_difference_and_behind_item():
    def variances(rng, trials):
        x = 1e4 * rng.normal(size=(trials, 10))
        return {"gap": (x**2).mean(1) - x.mean(1) ** 2 - x.var(1)}

    def norms(rng, trials):
        rows = rng.random((trials, 5), dtype=np.float32)
        return {"l": [float(x @ x) for x in rows], "r": [float(np.sqrt(x @ x) ** 2) for x in rows]}

    for statement, function in [("always[gap <= 0]", variances), ("always[l <= r]", norms)]:
        assert decided(gb.Claim(statement, simulator=function), max_trials=2048)[0] == "holds"


def test_a_tiny_quantity_is_a_doubt_until_its_rounding_is_given():
    def tiny(rng, trials):
        return {"x": 1e-11 * rng.random(trials)}

    with pytest.warns(gb.GenboundWarning, match="may be rounding alone"):
        decided(gb.Claim("always[x <= 0]", simulator=tiny))
    assert decided(gb.Claim("always[x <= 0]", simulator=tiny, rounding=0))[0] == "violated"


@pytest.mark.parametrize(
    ("function", "keys", "message"),
    [
        (lambda rng, t: {"x": rng.random(t) * np.random.rand(t)}, {}, "will not repeat"),
        (lambda rng, t: {"x": fixed_noise(t) > 9}, {}, "draws nothing"),
        (lambda rng, t, sigma=1: {"x": rng.random(t)}, {"grid": {"sigm": 5}}, "the key sigm"),
    ],
)
def test_a_doubt_is_a_warning(function, keys, message):
    with pytest.warns(gb.GenboundWarning, match=message):
        gb.verify(gb.Claim("E[x] <= 2", simulator=function, **keys))


def test_independent_trials_of_any_law_are_accepted():
    laws = {
        "rare": lambda rng, t: rng.random(t) < 0.003,
        "common": lambda rng, t: rng.random(t) < 0.997,
        "heavy": lambda rng, t: rng.standard_cauchy(t),
        "tied": lambda rng, t: rng.poisson(0.7, t),
    }

    def many(rng, trials):
        return {f"{name}{i}": law(rng, trials) for name, law in laws.items() for i in range(250)}

    result = gb.simulate(gb.Claim("E[tied0] <= 1", simulator=many, cost=1e-5), trials=16)
    assert len(result["quantities"]) == 1000


def test_closures_of_one_text_are_different_runs():
    def shifted(by):
        return gb.Claim("E[x] <= 5", simulator=lambda rng, t: {"x": by + rng.random(t)})

    ids = [gb.verify(shifted(by))["run_id"] for by in (1, 9, 1)]
    assert ids[0] == ids[2] != ids[1]


def test_keys_arrive_as_they_were_written():
    calls = set()

    def probe(rng, trials, n, m, scale, loss, how, biased, depth: int, shift=-1.5, name="kept"):
        calls.add((repr((n, m, scale, depth, shift, name, biased)), loss, how))
        return {"x": rng.random(trials)}

    grid = {
        "n": 3,
        "m": "2 * n",
        "scale": 2.0,
        "loss": ["heavy tail", "zero-one"],
        "how": [np.max, min],
    }
    grid |= {"biased": True, "depth": "n / 2", "delta": 0.5}
    gb.assert_holds(gb.Claim("E[x] + shift <= delta", simulator=probe, grid=grid))
    numbers = "(3, 6, 2.0, 2, -1.5, 'kept', True)"
    assert calls == {(numbers, loss, how) for loss in grid["loss"] for how in grid["how"]}


def test_a_function_is_not_called_where_an_assumption_excludes_it():
    def kth(rng, trials, n, k):
        assert k <= n
        return {"x": np.sort(rng.random((trials, n)))[:, k - 1]}

    keys = {"grid": {"n": 3, "k": [5, 2]}, "search": {"n": (1, 9), "k": (1, 9)}}
    keys |= {"whole": ["n", "k"], "assume": "k <= n and E[x] > 0"}
    claim = gb.Claim("E[x] <= k / n", simulator=kth, **keys)
    cells = gb.verify(claim)["claims"][0]["cells"]
    assert [cell["verdict"] for cell in cells] == ["assumptions-unmet", "holds"]
    assert not gb.falsify(claim, evaluations=30)["found"]
    never = gb.Claim("E[x] <= 1", simulator=kth, grid={"n": 1, "k": 2}, assume="k <= n")
    assert decided(never)[0] == "assumptions-unmet"


@pytest.mark.parametrize("run", [gb.verify, gb.falsify, gb.simulate])
@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (lambda rng, t: rng.random(t), "returns a ndarray; it must return a dict"),
        (lambda rng, t: {"x": rng.random()}, r"for 'x' the shape \(\)"),
        (lambda rng, t: {"x": rng.random((t, 2))}, "for 'x' the shape"),
        (lambda rng, t: {"x": rng.random(16)}, r"the shape \(16,\)"),
        (lambda rng, t: {"x": ["a"] * t}, "for 'x' an array of <U1"),
        (lambda rng, t: {"y": rng.random(t)}, "unknown name 'x'"),
        (lambda rng, t: {"x": np.where(rng.random(t) < 0.02, np.nan, 0)}, "NaN for 'x'"),
        (lambda rng, t: {"x": np.where(rng.random(t) < 0.02, np.inf, 0)}, "an infinity for 'x'"),
        (lambda rng, t: {"x": np.random.default_rng(0).random(t)}, "draws nothing from its rng"),
        (lambda rng, t: {"x": rng.normal() + rng.normal(size=t)}, "alike within a call"),
        (lambda rng, t: {"x": rng.normal() + rng.random(t) / 99 > 0}, "alike within a call"),
        (lambda rng, t: {"x": fixed_noise(t) + rng.normal(size=t) / 5}, "follows its place"),
    ],
)
def test_a_bad_batch_is_refused(run, returned, message):
    with pytest.raises(gb.InputError, match=message):
        run(gb.Claim("E[x] <= n", simulator=returned, search={"n": (1, 9)}))


@pytest.mark.parametrize("run", [gb.verify, gb.falsify])
@pytest.mark.parametrize("calls_before", [0, 1, 16, 25])
@pytest.mark.parametrize("error", [ZeroDivisionError("mine --seed"), KeyboardInterrupt()])
def test_an_exception_comes_back_as_itself(run, calls_before, error):
    threads = []

    def failing(rng, trials, n):
        threads.append(threading.current_thread())
        if len(threads) > calls_before:
            raise error
        return largest(rng, trials, n)

    words = error.args
    with pytest.raises(type(error)) as raised:
        run(of_largest("E[top] <= 9", simulator=failing, grid={"n": range(2, 9)}), threads=4)
    assert raised.value is error and error.args == words
    assert threads == [threading.current_thread()] * (calls_before + 1)


def test_calls_from_several_threads_and_from_within_a_function():
    def nested(rng, trials, n):
        assert gb.retrain.plan(n=100, epsilon=0.5)["guaranteed_samples"] > 0
        return largest(rng, trials, n)

    claims = [of_largest("E[top] <= 0.9"), of_largest("E[top] <= 0.9", simulator=nested)]
    claims += ["online.theorem-1-corrected", claims[0]]

    def cells(claim):
        return gb.verify(claim, max_trials=4096)["claims"][0]["cells"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cells, claims)) == [cells(claim) for claim in claims]


@pytest.mark.parametrize(
    "call",
    [
        "gb.simulate('sgd', trials=1e12, progress=interrupt)",
        "gb.falsify('classic.hoeffding', budget=1e6, progress=interrupt)",
        "gb.simulate(gb.Claim('E[x] < 1', simulator=f), trials=1e12, progress=interrupt)",
    ],
)
def test_an_interrupt_ends_a_run_that_would_not(call):
    """The signal comes from another thread, which can run only if the GIL is free."""
    program = f"""
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
import genbound as gb
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
f = lambda rng, trials: {{"x": rng.random(trials)}}
timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
interrupt = lambda stage, fraction: timer.ident or timer.start()
try:
    {call}
except KeyboardInterrupt:
    print(gb.simulate("control", trials=100)["trials"])
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (ended.stdout, ended.stderr, ended.returncode) == (b"100\n", b"", 0)


def test_python_ends_cleanly_while_a_daemon_thread_is_in_a_call():
    program = """
import threading, genbound as gb
started = threading.Event()
keywords = {"trials": 1e12, "progress": lambda stage, fraction: started.set()}
threading.Thread(target=gb.simulate, args=["sgd"], kwargs=keywords, daemon=True).start()
started.wait()
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (ended.stderr, ended.returncode) == (b"", 0)


def test_a_forked_child_can_call_after_its_parent():
    expected = gb.simulate("sgd", trials=256, threads=2)["quantities"]
    child = os.fork()
    if child == 0:
        signal.alarm(120)
        os._exit(gb.simulate("sgd", trials=256, threads=2)["quantities"] != expected)
    assert os.waitpid(child, 0)[1] == 0
