"""The four simulators at their defaults in Numba: the peer that bench/simulators.py times.

Each follows the fast forms that genbound uses where NumPy offers them: the Gram matrix for SGD,
a second index for the gradient variance, and the tridiagonal model with LAPACK for `linear`.
Each returns a row of quantities for every trial.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.linalg.lapack import dstevd

Array = NDArray[np.float64]
Generator = np.random.Generator


@njit(fastmath=True)
def spectrum(d: int) -> Array:
    variances = 1.0 / np.arange(1, d + 1)
    return np.asarray(variances / variances.sum())


@njit(fastmath=True)
def index_below(rng: Generator, bound: int) -> int:
    return int(rng.random() * bound)  # several times faster than Generator.integers


@njit(fastmath=True)
def fill_signs(rng: Generator, scales: Array, out: Array) -> None:
    """Fills each row with ±scales, taking 32 signs from a draw."""
    for row in out:
        for start in range(0, len(scales), 32):
            bits = index_below(rng, 1 << 32)
            for k in range(min(32, len(scales) - start)):
                row[start + k] = scales[start + k] * (1 - 2 * ((bits >> k) & 1))


@njit(fastmath=True)
def sgd(rng: Generator, trials: int) -> Array:
    n, d, steps, eta, signal, s = 64, 256, 256, 0.05, 2.0, 0.5
    variances = spectrum(d)
    scales = np.sqrt(variances)
    x = np.empty((n + 1, d))
    noise = np.empty((1, n + 1))
    out = np.empty((trials, 8))
    for trial in range(trials):
        fill_signs(rng, scales, x)
        fill_signs(rng, np.full(n + 1, s), noise)
        gram = x @ x.T
        # The residuals of the data, signal, noise and neighbour runs; point n replaces point 0.
        r = np.empty((4, n + 1))
        r[1] = -signal * x[:, 0]
        r[0] = r[1] - noise[0]
        r[2] = r[3] = -noise[0]
        alpha = np.zeros((4, n + 1))
        grad_sum = var_sum = loss_sq_sum = 0.0
        for _ in range(steps):
            i, j = index_below(rng, n), index_below(rng, n)
            grad_sum += r[2, i] ** 2
            loss_sq_sum += r[2, i] ** 4 / 4
            var_sum += (r[2, i] ** 2 + r[2, j] ** 2) / 2 - r[2, i] * r[2, j] * gram[i, j]
            for run in range(4):
                point = n if run == 3 and i == 0 else i
                move = -eta * r[run, point]
                alpha[run, point] += move
                residuals, products = r[run], gram[point]
                for k in range(n + 1):
                    residuals[k] += move * products[k]
        theta = alpha[:3] @ x
        theta[:2, 0] -= signal
        out[trial, :3] = (theta * theta) @ variances / 2
        out[trial, 3] = np.dot(r[0, :n], r[0, :n]) / (2 * n)
        out[trial, 4:] = grad_sum, var_sum, loss_sq_sum, np.dot(alpha[2] - alpha[3], r[2] - r[3])
    return out


@njit(fastmath=True)
def sgld(rng: Generator, trials: int) -> Array:
    n, d, steps, eta, sigma, signal, s = 16, 4, 2000, 0.0002, 0.005, 1.0, 1.0
    scales = np.sqrt(spectrum(d))
    spread = sigma / np.sqrt(2.0)
    x = np.empty((n + 1, d))
    noise = np.empty((1, n + 1))
    kick = np.empty(d)
    out = np.empty((trials, 7))
    for trial in range(trials):
        fill_signs(rng, scales, x)
        fill_signs(rng, np.full(n + 1, s), noise)
        v = np.zeros((4, d))
        v[:2, 0] = -signal
        grad_sum = var_sum = 0.0
        for _ in range(steps):
            i, j = index_below(rng, n), index_below(rng, n)
            at_j, overlap = -noise[0, j], 0.0
            for k in range(d):
                kick[k] = spread * rng.standard_normal()
                at_j += x[j, k] * v[2, k]
                overlap += x[i, k] * x[j, k]
            for run in range(4):
                point = n if run == 3 and i == 0 else i
                residual = 0.0 if run == 1 else -noise[0, point]
                for k in range(d):
                    residual += x[point, k] * v[run, k]
                slope = np.sin(residual)
                for k in range(d):
                    v[run, k] += kick[k] - eta * slope * x[point, k]
                if run == 2:
                    other = np.sin(at_j)
                    grad_sum += slope * slope
                    var_sum += (slope * slope + other * other) / 2 - slope * other * overlap
        for run in range(3):
            out[trial, run] = (1.0 if run == 1 else np.cos(s)) * (
                1 - np.prod(np.cos(scales * v[run]))
            )
        out[trial, 3] = np.mean(1 - np.cos(x[:n] @ v[0] - noise[0, :n]))
        out[trial, 4:] = grad_sum, var_sum, np.sum((v[2] - v[3]) ** 2)
    return out


@njit(fastmath=True)
def score_spectra(rng: Generator, mu: Array, column: Array, tail: float) -> Array:
    trials, n = mu.shape
    steps, eta = 256, 0.25
    out = np.empty((trials, 5))
    for trial in range(trials):
        q = (1 - eta * mu[trial]) ** steps
        w = (1 - q) / (n * mu[trial])
        f = column[trial]
        theta = np.sum(w * f * f)
        excess_sig = (theta - 1) ** 2 + tail * (np.sum(n * mu[trial] * (w * f) ** 2) - theta**2)
        excess_noi = np.sum(w * w * (tail * n * mu[trial] + (1 - tail) * f * f))
        y = f + rng.standard_normal(n)
        out[trial, :3] = excess_sig + excess_noi, excess_sig, excess_noi
        out[trial, 3] = np.mean(q * q * (f * f + 1))
        out[trial, 4] = np.sum(q * q * y * y) / (np.sum(y * y) * np.mean(q * q))
    return out


def linear(rng: Generator, trials: int) -> Array:
    n, d = 64, 1024
    tail = 1 / (d - 1)
    on = tail * rng.chisquare(d - 1 - np.arange(n), (trials, n))
    under = tail * rng.chisquare(n - 1 - np.arange(n - 1), (trials, n - 1))
    spike = rng.chisquare(n, (trials, 1))
    diagonal = on + np.hstack([spike, under])
    beside = np.sqrt(on[:, :-1] * under)
    mu, first = np.empty((2, trials, n))
    for trial in range(trials):
        mu[trial], vectors, _ = dstevd(diagonal[trial], beside[trial])
        first[trial] = vectors[0]
    return score_spectra(rng, mu / n, first * np.sqrt(spike), tail)


@njit(fastmath=True)
def online(rng: Generator, trials: int) -> Array:
    cells, n, batch, holdout = 1000, 1000, 1000, 1000
    clean = np.arange(cells) * 2 // cells
    counts = np.empty((2, cells), np.int32)
    wrong = np.empty((2, cells), np.int32)
    risk, empirical = np.empty(2), np.empty(2)
    out = np.empty((trials, 4))
    for trial in range(trials):
        counts[:] = 0
        for model in range(2):
            for _ in range(batch if model else n):
                cell = index_below(rng, cells)
                counts[clean[cell], cell] += 1
            errors = mistakes = 0
            for cell in range(cells):
                wrong[model, cell] = (counts[1, cell] > counts[0, cell]) != clean[cell]
                errors += wrong[model, cell]
                mistakes += min(counts[0, cell], counts[1, cell])
            risk[model], empirical[model] = errors / cells, mistakes / (n + model * batch)
        gain = 0
        for _ in range(holdout):
            cell = index_below(rng, cells)
            gain += wrong[0, cell] - wrong[1, cell]
        gap = abs(risk[0] - risk[1]) - abs(empirical[0] - empirical[1])
        out[trial] = risk[0], risk[1], gap, gain / holdout
    return out


SGD_COLUMNS = ["excess", "excess_sig", "excess_noi", "train_loss", "grad_sum", "var_sum"]

#: Each simulator, and genbound's names for its columns.
PEERS: dict[str, tuple[Callable[[Generator, int], Array], list[str]]] = {
    "sgd": (sgd, [*SGD_COLUMNS, "loss_sq_sum", "stability"]),
    "sgld": (sgld, [*SGD_COLUMNS, "stability"]),
    "linear": (linear, ["excess", "excess_sig", "excess_noi", "train_loss", "ref_beta"]),
    "online": (online, ["risk_old", "risk_new", "gap", "holdout_gain"]),
}
