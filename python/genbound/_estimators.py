"""REF for an estimator of scikit-learn, or for anything else with `fit` and `predict`."""

import copy
import os
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core, _foreign
from ._call import Front, Progress, warn
from ._errors import InputError
from ._result import Result


def _unfitted_copy(estimator: Any, seed: int) -> Any:
    """Each `random_state` that was left open gets the seed, so that all fits start alike."""
    if not hasattr(estimator, "get_params"):
        return copy.deepcopy(estimator)
    from sklearn.base import clone

    fresh = clone(estimator)
    for value in fresh.get_params().values():
        # A splitter such as KFold is copied with the estimator, but lists no parameters.
        if hasattr(value, "get_n_splits") and getattr(value, "random_state", 0) is None:
            value.random_state = seed % 2**32
    states = {
        name: seed % 2**32
        for name, value in fresh.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return fresh.set_params(**states) if states else fresh


def _showing_its_methods(estimator: Any, X: Any, y: Any, seed: int) -> Any:
    """A stack of estimators has `predict` and `predict_proba` only once it is fitted."""
    if hasattr(type(estimator), "predict") and not hasattr(estimator, "predict"):
        estimator = _unfitted_copy(estimator, seed)
        estimator.fit(copy.deepcopy(X), y)
    if not hasattr(estimator, "predict"):
        raise InputError(f"{type(estimator).__name__} has no `predict`, so it has no loss")
    return estimator


def _task_of(estimator: Any) -> str:
    if hasattr(estimator, "__sklearn_tags__"):
        kind = estimator.__sklearn_tags__().estimator_type
    else:
        kind = getattr(estimator, "_estimator_type", None)
    # A mixin that is listed after BaseEstimator sets no tag.
    bases = {base.__name__ for base in type(estimator).__mro__}
    if kind == "regressor" or "RegressorMixin" in bases:
        return "regress"
    gives_probabilities = kind is None and hasattr(estimator, "predict_proba")
    if kind == "classifier" or "ClassifierMixin" in bases or gives_probabilities:
        return "classify"
    name = type(estimator).__name__
    if kind is None:
        raise InputError(f"{name} does not say whether it classifies or regresses; give task=")
    raise InputError(f"{name} is a {kind.replace('_', ' ')}, and REF is for learning from labels")


def _full_name(estimator: Any) -> str:
    text = " ".join(repr(estimator).split())
    return type(estimator).__name__ if " at 0x" in text else text


def _short_name(estimator: Any) -> str:
    """For a table's row, and a figure's title."""
    if len(name := _full_name(estimator)) <= 50:
        return name
    steps = getattr(estimator, "steps", None)
    if type(estimator).__name__ == "Pipeline" and steps:
        return f"Pipeline to {type(steps[-1][1]).__name__}"
    return type(estimator).__name__


def _is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA is neither equal to itself nor unequal
        return True


def _target_of(y: Any, X: Any) -> NDArray[Any]:
    target = np.asarray(y)
    if target.ndim == 2 and target.shape[1] == 1:
        target = target[:, 0]
    if target.ndim != 1:
        raise InputError(f"y must have one label for each row; its shape is {target.shape}")
    shape = X.shape if hasattr(X, "shape") else (len(X),) if isinstance(X, list | tuple) else None
    if shape is not None and shape[:1] != target.shape:
        raise InputError(f"y has {len(target)} labels, but X has the shape {shape}")
    # Among words, NumPy would make a NaN the word "nan".
    values = np.asarray(y, dtype=object).ravel()
    missing = next((row for row, value in enumerate(values) if _is_missing(value)), None)
    if missing is not None:
        raise InputError(f"y has no label in row {missing}")
    return target


class Fits:
    """What python/binding/learners.cpp asks of an estimator."""

    def __init__(
        self, estimator: Any, X: Any, y: Any, task: str | None, seed: int, call: str
    ) -> None:
        self._estimator, self._X, self._y, self._seed = estimator, X, y, seed
        self.name, self.call = _short_name(estimator), call
        target = _target_of(y, X)
        shown = _showing_its_methods(estimator, X, target, seed)
        task = task or _task_of(shown)
        self.gives_probabilities = task == "classify" and hasattr(shown, "predict_proba")
        self.ignores_labels = True
        self._on_real_labels: NDArray[np.float64] | None = None
        self._levels = target[:0]
        try:
            if task == "classify":
                self._levels, target = np.unique(target, return_inverse=True)
            self.labels = target.astype(np.float64)
        except (TypeError, ValueError):
            need = "classes of one type" if task == "classify" else "numbers, for a regressor"
            raise InputError(f"y must hold {need}") from None
        self.classes = len(self._levels)

    def fit_and_predict(self, given: bytearray) -> NDArray[np.float64]:
        labels: Any = np.frombuffer(given)
        if self.classes:
            labels = self._levels[labels.astype(int)]
        if hasattr(self._y, "iloc") and self._y.ndim == 1:
            labels = type(self._y)(labels, index=self._y.index, name=self._y.name)
        fitted = _unfitted_copy(self._estimator, self._seed)
        is_real = self._on_real_labels is None
        with _foreign.noting(None if is_real else _foreign.on_random_labels(self.classes)):
            fitted.fit(self._rows(), labels)
        given_back = self._probabilities(fitted) if self.gives_probabilities else self._one(fitted)
        predicted = np.array(given_back, dtype=np.float64, order="C")
        if self._on_real_labels is None:
            self._on_real_labels = predicted
        self.ignores_labels &= np.array_equal(predicted, self._on_real_labels)
        return predicted

    def _rows(self) -> Any:
        """A copy, since an estimator with copy=False scales its input in place."""
        return copy.deepcopy(self._X)

    def _codes_of(self, classes: Any) -> list[int]:
        codes = {level: code for code, level in enumerate(self._levels.tolist())}
        try:
            return [codes[each] for each in np.asarray(classes).tolist()]
        except KeyError as unknown:
            raise InputError(f"the estimator predicts {unknown}, which is no class of y") from None

    def _one(self, fitted: Any) -> Any:
        predicted = np.asarray(fitted.predict(self._rows()))
        if predicted.shape not in (self.labels.shape, (len(self.labels), 1)):
            raise InputError(
                f"the estimator must predict one label for each of {len(self.labels)} rows; it "
                f"returns the shape {predicted.shape}"
            )
        return self._codes_of(predicted.ravel()) if self.classes else predicted

    def _probabilities(self, fitted: Any) -> NDArray[np.float64]:
        # Random labels may lack a class, which then has no column.
        columns = self._codes_of(getattr(fitted, "classes_", self._levels))
        given = np.asarray(fitted.predict_proba(self._rows()))
        if given.shape != (len(self.labels), len(columns)):
            raise InputError(
                f"the estimator's predict_proba must return the shape "
                f"{(len(self.labels), len(columns))}; it returns {given.shape}"
            )
        probabilities = np.zeros((len(self.labels), self.classes))
        probabilities[:, columns] = given
        return probabilities


def ref_of_estimator(
    estimator: Any,
    X: Any = None,
    y: Any = None,
    *,
    noise_repeats: int | None = None,
    loss: Literal["cross-entropy", "mse", "error-rate"] | None = None,
    task: Literal["classify", "regress"] | None = None,
    seed: int = 1,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    **unknown: Any,
) -> Result:
    """Fits clones of the estimator on the real labels, and on random ones.

    noise_repeats: the fits on random labels (default 5).
    loss: by default the cross-entropy of `predict_proba`, without that the error rate, and for a
        regressor the mean squared error.
    task: for an estimator that does not say what it is.
    """
    if unknown:
        raise InputError(
            f"ref of an estimator has no keyword {next(iter(unknown))}=; it takes: noise_repeats, "
            "loss, task, seed, out, progress"
        )
    if isinstance(estimator, type):
        raise InputError(f"give an estimator, as {estimator.__name__}(), and not its class")
    if X is None or y is None:
        raise InputError(
            "ref of an estimator needs its rows and their labels: ref(estimator, X, y)"
        )
    _foreign.one_of(task, "task", ("classify", "regress"))
    seed = _foreign.whole_number(seed, "seed", 0)
    keywords = dict(noise_repeats=noise_repeats, loss=loss, seed=seed, threads=threads, out=out)
    objects = [_full_name(estimator), "X", "y"]
    call = _foreign.call_text("ref", objects, {**keywords, "task": task})
    fits = Fits(estimator, X, y, task, seed, call)
    with Front(_foreign.as_flags(keywords), progress) as front:
        result = Result(_core.ref_of_estimator(fits, _foreign.arguments(keywords), front), front)
    if fits.ignores_labels:
        warn(
            "the estimator predicts the same after random labels as after real ones, as a frozen "
            "one does, so its REF says nothing of how it learns"
        )
    return result
