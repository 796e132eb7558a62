"""Fit a decoder's `Evidence` on a subject's training stories."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.covariance import ledoit_wolf
from sklearn.utils.extmath import randomized_svd

from lexicortex.arrays import BLOCK_VALUES, Columns, FloatArray, Fold, IntArray, column_blocks
from lexicortex.models.ridge import Decomposition, decompose_inputs, solve_ridge, solve_targets
from lexicortex.stimulus.timing import resample
from lexicortex.text.evidence import Evidence, delayed, innovations, standardized

N_FEATURES, MOST_TARGETS, N_CHANNELS = 256, 400, 100
NOISE_SECONDS = 4
"""How far back the noise of a target is predicted from."""
RATE_SCALE = 10.0
"""Word rate is made as large as the largest features, so that ridge spares it."""
ALPHAS = np.logspace(0, 7, 15)


class Story(NamedTuple):
    """Each word's position in TRs and its states; and the scan, as (n_trs, n_voxels)."""

    positions: FloatArray
    states: FloatArray
    scan: Columns


def fit_evidence(
    stories: Sequence[Story],
    folds: Sequence[Fold],
    delays: Sequence[int],
    *,
    tr: float = 2,
    n_voxels: int = 10_000,
    resampling: str = "lanczos",
) -> Evidence:
    """``folds`` count the rows of all stories, laid end to end."""
    centre, axes = _principal_axes([own.states for own in stories])
    X = np.vstack([_design(own, centre, axes, delays, resampling) for own in stories])
    inputs = decompose_inputs(X, folds, ALPHAS, precomputed=False)
    voxels, patterns, runs = _targets(stories, inputs, n_voxels)
    edges, Y = np.cumsum([*map(len, runs)])[:-1], np.vstack(runs)

    # A first ridge shows the noise, and the patterns that stand out from it. A second fits those.
    unseen = _out_of_fold(X, Y, folds, solve_targets(inputs, Y).alphas)
    residuals = np.split(Y - unseen, edges)
    memory = _autoregression(residuals, max(round(NOISE_SECONDS / tr), 1))
    noise, signal = (
        np.vstack([innovations(run, memory) for run in own])
        for own in (residuals, np.split(unseen, edges))
    )
    variances, vectors = np.linalg.eigh(ledoit_wolf(noise, assume_centered=True)[0])
    whitener = vectors / np.sqrt(np.maximum(variances, 1e-6 * variances.max()))
    whitener = whitener @ _leading(signal @ whitener, N_CHANNELS)

    lags = range(max(delays) + len(memory) + 1)
    used = sorted({delay + back for delay in delays for back in range(len(memory) + 1)})
    X = np.vstack([_design(own, centre, axes, used, resampling) for own in stories])
    white = np.vstack([innovations(run, memory) @ whitener for run in runs], dtype=np.float32)
    fitted = solve_ridge(X, white, folds, ALPHAS, precomputed=False).weights()
    weights = np.zeros((len(lags), axes.shape[1] + 1, whitener.shape[1]), np.float32)
    weights[used] = fitted.reshape(len(used), *weights.shape[1:])
    weights[:, -1] *= RATE_SCALE

    counts = np.vstack([_counts(own) for own in stories])
    later = np.vstack([delayed(run, [-delay for delay in delays]) for run in runs])
    rate = solve_ridge(later, counts - counts.mean(), folds, ALPHAS, precomputed=False).weights()
    parts = weights, voxels, patterns, memory, whitener, np.array(delays), rate[:, 0]
    return Evidence(centre, axes, *parts, np.array(counts.mean()))


def _principal_axes(states: Sequence[FloatArray]) -> tuple[FloatArray, FloatArray]:
    """Of z-scored states."""
    n_words = sum(map(len, states))
    centre = np.sum([own.sum(axis=0) / n_words for own in states], axis=0, dtype=np.float32)
    products = sum((centred := own - centre).T @ centred for own in states) / n_words
    spread = np.sqrt(np.diag(products)) + 1e-12
    vectors = np.linalg.eigh((products / np.outer(spread, spread)).astype(np.float64))[1]
    return centre, (vectors[:, -N_FEATURES:] / spread[:, None]).astype(np.float32)


def _design(
    story: Story, centre: FloatArray, axes: FloatArray, delays: Sequence[int], resampling: str
) -> FloatArray:
    values = np.pad((story.states - centre) @ axes, ((0, 0), (0, 1)), constant_values=RATE_SCALE)
    rows = resample(story.positions, values, story.scan.shape[0], resampling)
    return delayed(rows - rows.mean(axis=0), delays).astype(np.float32)


def _counts(story: Story) -> FloatArray:
    return resample(story.positions, np.ones((len(story.positions), 1)), story.scan.shape[0], "sum")


def _targets(
    stories: Sequence[Story], inputs: Decomposition, n_voxels: int
) -> tuple[IntArray, FloatArray, list[FloatArray]]:
    """The voxels that validate best, their leading patterns, and each story in those."""
    blocks = column_blocks(stories[0].scan.shape[1], BLOCK_VALUES // inputs.n_rows)
    errors, is_valid = [], []
    for block in blocks:
        runs = [standardized(own.scan[:, block]) for own in stories]
        is_valid.append(np.all([own.any(axis=0) for own in runs], axis=0))
        errors.append(solve_targets(inputs, np.vstack(runs)).errors)
    order = np.argsort(np.concatenate(errors), kind="stable")
    voxels = np.sort(order[np.concatenate(is_valid)[order]][:n_voxels])
    runs = [standardized(own.scan[:, :][:, voxels]) for own in stories]
    if len(voxels) <= MOST_TARGETS:
        return voxels, np.eye(len(voxels), dtype=np.float32), runs
    patterns = randomized_svd(np.vstack(runs), MOST_TARGETS, random_state=0)[2].T
    return voxels, patterns, [own @ patterns for own in runs]


def _out_of_fold(
    X: FloatArray, Y: FloatArray, folds: Sequence[Fold], alphas: FloatArray
) -> FloatArray:
    predicted = np.zeros_like(Y)
    for train, validation in folds:
        strengths, vectors = np.linalg.eigh(((own := X[train]).T @ own).astype(np.float64))
        weights = vectors @ (vectors.T @ (own.T @ Y[train]) / (strengths[:, None] + alphas))
        predicted[validation] = X[validation] @ weights
    return predicted


def _autoregression(runs: Sequence[FloatArray], order: int) -> FloatArray:
    now = np.vstack(runs)
    past = np.vstack([delayed(own, range(1, order + 1)) for own in runs])
    past = past.reshape(len(now), order, -1).transpose(2, 0, 1)
    return (np.linalg.pinv(past) @ now.T[..., None])[..., 0].T


def _leading(values: FloatArray, n_axes: int) -> FloatArray:
    return np.linalg.eigh(values.T @ values)[1][:, ::-1][:, :n_axes]
