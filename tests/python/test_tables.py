"""A table in memory gives what its file gives."""

import pickle
from pathlib import Path

import genbound as gb
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
RUNS = ROOT / "tests/fixtures/runs.csv"


def scores(table):
    result = gb.correlate(table, target="gap", control="loss", resamples=40)
    return result.to_frame()


def test_every_form_of_a_table_scores_alike(tmp_path):
    frame = pd.read_csv(RUNS)
    frame.to_parquet(tmp_path / "runs.parquet")
    frame.to_excel(tmp_path / "runs.xlsx", index=False)
    forms = [
        frame,
        frame.convert_dtypes(),
        frame.set_index(frame.columns[0]),
        {name: column.to_numpy() for name, column in frame.items()},
        frame.to_dict("records"),
        frame.to_records(index=False),
        tmp_path / "runs.parquet",
        tmp_path / "runs.xlsx",
    ]
    expected = scores(RUNS)
    for form in forms:
        pd.testing.assert_frame_equal(scores(form), expected, rtol=1e-12)


def test_correlations_match_numpy_and_gaps_stay_gaps():
    rng = np.random.default_rng(5)
    y = rng.normal(size=40)
    frame = pd.DataFrame({"y": y, "a, b": y + rng.normal(size=40), "lr": np.float32(0.1)})
    frame["a, b"] = frame["a, b"].astype("Float64")
    frame.loc[3, "a, b"] = pd.NA
    result = gb.correlate(frame, target="y", measures="a, b", where={"lr": 0.1}, resamples=40)
    whole = frame.dropna().astype(float)
    assert result.to_frame()["pearson"][0] == pytest.approx(np.corrcoef(whole.T[:2])[0, 1])


def test_samples_with_a_range_earn_a_guarantee():
    gaps = np.random.default_rng(2).uniform(0, 0.5, 4000)
    for bound, verdict in [(0.3, "holds"), (0.2, "violated")]:
        result = gb.verify(
            samples={"gap": gaps}, statement=f"E[gap] <= {bound}", range={"gap": (0, 1)}
        )
        claim = result["claims"][0]
        assert (claim["verdict"], claim["evidence"]) == (verdict, "finite-sample")
        assert claim["cells"][0]["lhs"] == pytest.approx(gaps.mean())


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ({"x": [0.1, np.nan, 0.3]}, "<samples>, record 2, column 'x': the value is missing"),
        ({"x": np.ma.masked_equal([1.0, 2.0], 2)}, "record 2.*missing"),
        ({"x": [1, 2], "y": [1]}, "'y' has 1 values, but 'x' has 2"),
        ({"x": np.zeros((2, 2))}, r"shape \(2, 2\)"),
        ({"x": []}, "<samples> is empty"),
        (3, "a table is a path"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(samples, message):
    with pytest.raises(gb.InputError, match=message):
        gb.verify(samples=samples, statement="E[x] <= 1")


def curve(final):
    return np.geomspace(2.0, final, 30)


def test_ref_from_curves_is_the_ratio_of_relative_losses():
    result = gb.ref(signal=curve(0.2), noise=[curve(1.6), list(curve(1.6))], first_is_initial=True)
    assert result["ref"] == pytest.approx((0.2 / 2) / (1.6 / 2))


def test_a_log_that_ends_in_nan_is_not_read_as_its_last_number():
    diverged = pd.DataFrame({"step": range(30), "loss": [*curve(0.2)[:25], *[np.nan] * 5]})
    noise = pd.DataFrame({"step": range(30), "loss": curve(1.6)})
    with pytest.raises(gb.InputError, match="diverged"):
        gb.ref(signal=diverged["loss"], noise=noise["loss"], first_is_initial=True)
    with pytest.raises(gb.InputError, match="diverged"):
        gb.ref(signal=diverged, noise=noise, first_is_initial=True)


def test_ref_reads_tensorboard_folders(tmp_path):
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.summary.writer.event_file_writer import EventFileWriter

    for name, final in [("real", 0.2), ("random", 1.6)]:
        writer = EventFileWriter(str(tmp_path / name))
        for step, loss in enumerate(curve(final)):
            logged = {"train/loss": loss, **({"val/loss": 9.0} if step % 10 == 9 else {})}
            values = [Summary.Value(tag=tag, simple_value=x) for tag, x in logged.items()]
            writer.add_event(Event(step=step, summary=Summary(value=values)))
        writer.close()
    result = gb.ref(signal=tmp_path / "real", noise=tmp_path / "random", first_is_initial=True)
    assert result["ref"] == pytest.approx(0.125, rel=1e-6)


@pytest.mark.parametrize(
    "options",
    [{"baseline": 0.1}, {"baseline": 0.1, "test": "mean", "restart_every": 700}, {"margin": 0.01}],
)
def test_a_monitor_that_is_pickled_along_the_way_agrees_with_the_command(options):
    rng = np.random.default_rng(7)
    loss = rng.random(4000) < np.where(np.arange(4000) < 2000, 0.1, 0.25)
    table = (
        {"loss": loss}
        if "baseline" in options
        else {"deployed": loss, "candidate": rng.random(4000) < 0.1}
    )
    expected = gb.retrain.monitor(table, **options)
    assert expected["alarm_row"] > 2000

    monitor = gb.Monitor(**options)
    for row in range(0, 4000, 10):
        monitor.update(*(column[row] for column in table.values()))
        monitor = pickle.loads(pickle.dumps(monitor))
        alarmed = monitor.update(*(column[row + 1 : row + 10] for column in table.values()))
        assert alarmed == (row + 10 >= expected["alarm_row"])
    for field in ("rows", "alarm_row", "change_row", "log_wealth", "log_threshold", "mean"):
        assert getattr(monitor, field) == expected[field]


def test_a_monitor_takes_none_of_a_bad_batch():
    monitor = gb.Monitor(baseline=0.1)
    with pytest.raises(gb.InputError, match="row 2: 3 is outside .* min= and max="):
        monitor.update([0, 3])
    with pytest.raises(gb.InputError, match="row 1: .* skip_missing="):
        monitor.update(np.nan)
    assert monitor.rows == 0
    with pytest.raises(gb.InputError, match="baseline="):
        gb.Monitor(baseline=2)
