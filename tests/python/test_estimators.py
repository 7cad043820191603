"""gb.ref for the estimators of scikit-learn."""

import json
import math
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import genbound as gb
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    RidgeClassifier,
)
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 4))
VALUES = 5 + 3 * (X[:, 0] + RNG.normal(size=200))
CLASSES = (X[:, :3] + RNG.normal(size=(200, 3))).argmax(axis=1)


def table_ref(y, **options):
    return gb.ref({f"x{i}": X[:, i] for i in range(4)} | {"y": y}, target="y", **options)


def test_least_squares_gives_what_the_command_gives_on_the_same_table():
    ours, theirs = gb.ref(LinearRegression(), X, VALUES, seed=4), table_ref(VALUES, seed=4)
    for key in ("ref", "ref_interval", "ref_no_init", "initial_loss", "train_loss", "noise_loss"):
        assert ours[key] == pytest.approx(theirs[key], rel=1e-6), key
    of_its_own_models = {"model", "optimizer", "lr", "epochs", "batch", "data", "load_seconds"}
    assert theirs.keys() - ours.keys() <= of_its_own_models


def test_logistic_regression_gives_what_the_command_gives_on_the_same_table():
    ours = gb.ref(LogisticRegression(C=1e9, tol=1e-9), X, CLASSES)
    theirs = table_ref(CLASSES, task="classify")
    assert (ours["task"], ours["loss"]) == ("classify", "cross-entropy")
    for key in ("ref", "ref_interval", "initial_loss", "noise_loss"):
        assert ours[key] == pytest.approx(theirs[key], rel=1e-5), key


def test_the_value_and_its_interval_are_those_of_the_definition():
    seen = []

    class Noting(LogisticRegression):
        def fit(self, rows, y):
            super().fit(rows, y)
            seen.append((y, log_loss(y, self.predict_proba(rows))))

    names = np.array(["b", "c", "a"])[CLASSES]
    result = gb.ref(Noting(), X, names, noise_repeats=12)
    (real, loss), *noise = seen
    losses = np.array([each for _, each in noise])
    assert list(real) == list(names) and len(noise) == 12
    assert result["ref"] == pytest.approx(loss / losses.mean())
    high, low = stats.t.interval(0.95, 11, losses.mean(), stats.sem(losses))
    assert result["ref_interval"] == pytest.approx([loss / low, loss / high])
    crossed = sum(pd.crosstab(names, y).to_numpy() for y, _ in noise)
    assert stats.chisquare(crossed.sum(axis=0)).pvalue > 1e-3
    assert stats.chi2_contingency(crossed)[1] > 1e-3


def test_without_probabilities_the_loss_is_the_error_rate():
    result = gb.ref(RidgeClassifier(), sparse.csr_matrix(X), list(CLASSES))
    wrong = 1 - RidgeClassifier().fit(sparse.csr_matrix(X), CLASSES).score(X, CLASSES)
    assert result["loss"] == "error-rate"
    assert (result["initial_loss"], result["train_loss"]) == pytest.approx((2 / 3, wrong))


def test_a_pipeline_on_a_frame_is_cloned_and_nothing_is_changed(tmp_path):
    frame = pd.DataFrame({"a": X[:, 0], "kind": np.where(X[:, 1] > 0, "<u>", "v")})
    frame.index += 7
    y = pd.Series(CLASSES == 0, index=frame.index).map({True: "yes", False: "no"})
    columns = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    pipeline = make_pipeline(columns, RandomForestClassifier(5, min_samples_leaf=20))
    before = pickle.dumps(pipeline)
    result = gb.ref(pipeline, frame, y.astype("category"), noise_repeats=2, out=tmp_path / "r")
    assert result["ref"] < 0.9 and pickle.dumps(pipeline) == before
    assert gb.ref(pipeline, frame, y, noise_repeats=2)["ref"] == result["ref"]
    assert json.loads((tmp_path / "r/result.json").read_text()) == result
    assert "RandomForestClassifier" in (tmp_path / "r/report.html").read_text()
    assert result.to_frame()["ref"].tolist() == [result["ref"]]

    rows = 3 + X
    in_place = gb.ref(make_pipeline(StandardScaler(copy=False), LinearRegression()), rows, VALUES)
    assert np.array_equal(rows, 3 + X)
    assert in_place["ref"] == pytest.approx(gb.ref(LinearRegression(), X, VALUES)["ref"])


def test_another_run_in_the_same_folder_loses_neither_result(tmp_path):
    first = gb.ref(LogisticRegression(), X, CLASSES, out=tmp_path)
    assert gb.ref(LogisticRegression(), X, CLASSES, out=tmp_path).folder == tmp_path
    with pytest.warns(gb.GenboundWarning, match="not saved.*different run"):
        second = gb.ref(LogisticRegression(), X[:, :1], CLASSES, out=tmp_path)
    assert second.folder is None and second["ref"] > first["ref"]
    assert json.loads((tmp_path / "result.json").read_text())["ref"] == first["ref"]


def test_a_stack_with_shuffled_folds_repeats_and_has_probabilities():
    def stack(state):
        folds = KFold(2, shuffle=True, random_state=state)
        return StackingClassifier([("a", LogisticRegression())], cv=folds)

    given = stack(None)
    result = gb.ref(given, X, CLASSES, noise_repeats=1, seed=5)
    loss = log_loss(CLASSES, stack(5).fit(X, CLASSES).predict_proba(X))
    assert result["train_loss"] == pytest.approx(loss)
    assert given.cv.random_state is None and not hasattr(given, "estimators_")


def test_a_fit_that_cannot_take_random_labels_is_told_what_they_are():
    with pytest.raises(ValueError, match="valid range") as raised:
        gb.ref(PoissonRegressor(), X, CLASSES)
    assert sys.version_info < (3, 11) or "Gaussian" in raised.value.__notes__[0]


def test_a_tree_that_memorises_has_no_ref():
    result = gb.ref(DecisionTreeClassifier(), X, CLASSES)
    assert result["ref"] is None and result["noise_memorised"]
    assert "memorised" in result["finding"]


def test_random_labels_may_lack_a_class():
    result = gb.ref(DecisionTreeClassifier(max_depth=1), X[:6], [0, 1, 2, 3, 4, 4])
    assert 0 < result["noise_loss"] < math.log(5)


def scripted(kind, answer):
    class Scripted(kind, BaseEstimator):
        def fit(self, rows, y):
            self.classes_ = np.unique(y)

        def predict(self, rows):
            return answer(len(rows))

    return Scripted


def with_probabilities(answer):
    kind = scripted(ClassifierMixin, answer)
    kind.predict_proba = kind.predict
    return kind()


def test_an_infinite_cross_entropy_gives_way_to_the_squared_error():
    certain = with_probabilities(lambda n: np.eye(3)[CLASSES])
    with pytest.warns(gb.GenboundWarning) as caught:
        result = gb.ref(certain, X, CLASSES)
    infinite, frozen = (str(warning.message) for warning in caught)
    assert "probability of 0" in infinite and "same loss=" in infinite
    assert "predicts the same after random labels" in frozen
    assert (result["loss"], result["train_loss"]) == ("mse", 0)
    assert result["initial_loss"] == pytest.approx(2 / 3)
    assert result["noise_loss"] == pytest.approx(4 / 3, abs=0.1)
    with pytest.raises(gb.InputError, match="infinite"):
        gb.ref(certain, X, CLASSES, loss="cross-entropy")


@pytest.mark.parametrize(
    ("estimator", "y", "options", "message"),
    [
        (scripted(RegressorMixin, lambda n: np.full(n, np.nan))(), VALUES, {}, "nan for row 0"),
        (scripted(RegressorMixin, lambda n: np.zeros((n, 2)))(), VALUES, {}, r"\(200, 2\)"),
        (scripted(ClassifierMixin, lambda n: np.full(n, 7))(), CLASSES, {}, "7, which is no class"),
        (with_probabilities(lambda n: np.ones((n, 3))), CLASSES, {}, "their sum is 3"),
        (with_probabilities(lambda n: np.ones(n)), CLASSES, {}, r"shape \(200, 3\)"),
        (KMeans(), CLASSES, {}, "clusterer"),
        (StandardScaler(), CLASSES, {}, "no `predict`"),
        (LinearRegression, VALUES, {}, "not its class"),
        (LinearRegression(), None, {}, "needs its rows and their labels"),
        (LinearRegression(), VALUES[1:], {}, "199 labels"),
        (LinearRegression(), X, {}, "one label for each row"),
        (LinearRegression(), ["a"] * 200, {}, "must hold numbers"),
        (LinearRegression(), np.ones(200), {}, "all the same"),
        (LogisticRegression(), pd.array([1, None] * 100), {}, "no label in row 1"),
        (LogisticRegression(), ["a", "b", math.nan, "a"] * 50, {}, "no label in row 2"),
        (LinearRegression(), VALUES, {"loss": "error-rate"}, "loss= can only be 'mse'"),
        (LinearRegression(), VALUES, {"noise_repeats": 0}, "noise_repeats="),
        (LinearRegression(), VALUES, {"epochs": 3}, "no keyword epochs="),
    ],
)
def test_bad_input_is_named(estimator, y, options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.ref(estimator, X, y, **options)


def test_an_exception_comes_back_as_itself():
    with pytest.raises(ZeroDivisionError):
        gb.ref(scripted(RegressorMixin, lambda n: n / 0)(), X, VALUES)


def test_an_interrupt_stops_a_fit():
    def interrupted(n):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(60)

    with pytest.raises(KeyboardInterrupt):
        gb.ref(scripted(RegressorMixin, interrupted)(), X, VALUES)


def test_two_threads_get_the_answers_of_one():
    forest = RandomForestClassifier(3, min_samples_leaf=20)

    def ref(seed):
        return gb.ref(forest, X, CLASSES, seed=seed, noise_repeats=2)["ref"]

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(ref, [1, 2]))
    assert together == [ref(1), ref(2)] and together[0] != together[1]
