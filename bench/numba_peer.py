"""The four simulators at their defaults in Numba: the peer that bench/simulators.py times.

Each takes the fastest form that we found for Numba: fused loops over θ for SGD, a second index for
the gradient variance, the tridiagonal model with LAPACK for `linear`, and an inlined generator for
`online`. Each returns a row of quantities for every trial.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.linalg.lapack import dstevd

Array = NDArray[np.float64]
Labels = NDArray[np.int64]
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
    for i in range(len(out)):
        for start in range(0, len(scales), 32):
            bits = np.int32(index_below(rng, 1 << 32))
            piece, sizes = out[i, start : start + 32], scales[start : start + 32]
            for k in range(len(piece)):
                piece[k] = sizes[k] * np.int32(1 - 2 * (bits >> k & 1))


@njit(fastmath=True)
def sgd(rng: Generator, trials: int) -> Array:
    n, d, steps, eta, signal, s = 64, 256, 256, 0.05, 2.0, 0.5
    variances = spectrum(d)
    scales = np.sqrt(variances)
    x = np.empty((n + 1, d))  # point n replaces point 0 for the neighbour
    noise = np.empty((1, n + 1))
    out = np.empty((trials, 11))
    for trial in range(trials):
        fill_signs(rng, scales, x)
        fill_signs(rng, np.full(n + 1, s), noise)
        errors = noise[0]
        on_data, on_signal = np.zeros(d), np.zeros(d)
        on_noise, on_neighbour = np.zeros(d), np.zeros(d)
        on_data[0] = on_signal[0] = -signal
        grad_sum = var_sum = loss_sq_sum = 0.0
        for _ in range(steps):
            i, j = index_below(rng, n), index_below(rng, n)
            swapped = i if i else n
            point, second, replaced = x[i], x[j], x[swapped]
            r_data, r_signal, r_noise = -errors[i], 0.0, -errors[i]
            r_neighbour, r_second, overlap = -errors[swapped], -errors[j], 0.0
            for k in range(len(point)):
                r_data += point[k] * on_data[k]
                r_signal += point[k] * on_signal[k]
                r_noise += point[k] * on_noise[k]
                r_neighbour += replaced[k] * on_neighbour[k]
                r_second += second[k] * on_noise[k]
                overlap += point[k] * second[k]
            grad_sum += r_noise**2
            loss_sq_sum += r_noise**4 / 4
            var_sum += (r_noise**2 + r_second**2) / 2 - r_noise * r_second * overlap
            r_data, r_signal = eta * r_data, eta * r_signal
            r_noise, r_neighbour = eta * r_noise, eta * r_neighbour
            for k in range(len(point)):
                shared = point[k]
                on_data[k] -= r_data * shared
                on_signal[k] -= r_signal * shared
                on_noise[k] -= r_noise * shared
                on_neighbour[k] -= r_neighbour * replaced[k]
        gradient = np.zeros(d)
        left_data = left_signal = grad_last = 0.0
        for i in range(n):
            point = x[i]
            r_data, r_signal, r_noise = -errors[i], 0.0, -errors[i]
            for k in range(d):
                r_data += point[k] * on_data[k]
                r_signal += point[k] * on_signal[k]
                r_noise += point[k] * on_noise[k]
            left_data += r_data**2
            left_signal += r_signal**2
            grad_last += r_noise**2 / n
            r_noise /= n
            for k in range(d):
                gradient[k] += r_noise * point[k]
        for run, v in enumerate((on_data, on_signal, on_noise)):
            out[trial, run] = (v * v) @ variances / 2
        out[trial, 3] = left_data / (2 * n)
        out[trial, 4:8] = grad_sum, var_sum, loss_sq_sum, np.sum((on_noise - on_neighbour) ** 2)
        out[trial, 8] = 1 - left_signal / (n * signal**2 * variances[0])
        out[trial, 9:] = grad_last, grad_last - gradient @ gradient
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


@njit(inline="always")
def draw_point(counter: np.uint64, clean: Labels, threshold: int) -> tuple[np.uint64, np.uint64]:
    """A cell and its label, from the two halves of SplitMix64's word for this counter."""
    word = counter * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    word ^= word >> np.uint64(31)
    cell = (word >> np.uint64(32)) * np.uint64(len(clean)) >> np.uint64(32)
    return cell, np.uint64(clean[cell] ^ (np.uint32(word) < threshold))


@njit(fastmath=True)
def online_trials(counter: np.uint64, trials: int, cells: int, size: int, noise: float) -> Array:
    """The old sample, the batch and the holdout all have `size` points."""
    clean = np.arange(cells) * 2 // cells
    threshold = int(noise * 2.0**32)
    counts = np.empty((2, cells), np.int32)
    guess = np.empty((2, cells), np.int32)
    risk, empirical = np.empty(2), np.empty(2)
    out = np.empty((trials, 4))
    for trial in range(trials):
        counts[:] = 0
        for model in range(2):
            for _ in range(size):
                counter += np.uint64(1)
                cell, label = draw_point(counter, clean, threshold)
                counts[label, cell] += 1
            errors = mistakes = 0
            for x in range(cells):
                guess[model, x] = counts[1, x] > counts[0, x]
                errors += guess[model, x] != clean[x]
                mistakes += min(counts[0, x], counts[1, x])
            risk[model] = noise + (1 - 2 * noise) * errors / cells
            empirical[model] = mistakes / ((model + 1) * size)
        gain = 0
        for _ in range(size):
            counter += np.uint64(1)
            cell, label = draw_point(counter, clean, threshold)
            gain += int(guess[0, cell] != np.int32(label)) - int(guess[1, cell] != np.int32(label))
        gap = abs(risk[0] - risk[1]) - abs(empirical[0] - empirical[1])
        out[trial] = risk[0], risk[1], gap, gain / size
    return out


def online(rng: Generator, trials: int) -> Array:
    start = rng.integers(1 << 64, dtype=np.uint64)
    return online_trials(start, trials, cells=1000, size=1000, noise=0.0)


SGD_COLUMNS = ["excess", "excess_sig", "excess_noi", "train_loss", "grad_sum", "var_sum"]

#: Each simulator, and genbound's names for its columns.
PEERS: dict[str, tuple[Callable[[Generator, int], Array], list[str]]] = {
    "sgd": (sgd, [*SGD_COLUMNS, "loss_sq_sum", "stability", "fit_sig", "grad_last", "var_last"]),
    "sgld": (sgld, [*SGD_COLUMNS, "stability"]),
    "linear": (linear, ["excess", "excess_sig", "excess_noi", "train_loss", "ref_beta"]),
    "online": (online, ["risk_old", "risk_new", "gap", "holdout_gain"]),
}
