"""Simulated word times, and simulated subjects in ds003020's file layout."""

import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from lexicortex.arrays import FloatArray, column_blocks
from lexicortex.arrays.seeds import named_generator
from lexicortex.errors import InputError
from lexicortex.stimulus.timing import Timing
from lexicortex.storage.atomic import atomic_write

N_LEXICAL_SOURCES = 4
N_UNRELATED_SOURCES = 24
SCATTER_MM = 8
VOXELS_PER_BLOCK = 4096
NAN_VOXEL, CONSTANT_VOXEL = 3, 7
"""Real scans have a few voxels without signal, so every simulated subject has these two."""


def pace_words(text: str, seed: int = 0) -> pd.DataFrame:
    """Time a text as a storyteller might say it: three words a second, and pauses at stops."""
    rng = np.random.default_rng(seed)
    rows, clock = [], 0.0
    for word, after in re.findall(r"(\w+(?:['-]\w+)*)(\W*)", text):
        duration = (0.07 + 0.04 * len(word)) * rng.lognormal(0, 0.25)
        rows.append((word, round(clock, 3), round(clock + duration, 3)))
        pause = (
            2.5 if "\n\n" in after else 0.7 if set(after) & set(".?!") else 0.25 * ("," in after)
        )
        clock += duration + pause * rng.lognormal(0, 0.4)
    return pd.DataFrame(rows, columns=["word", "onset", "offset"])


def language_sources(words: pd.DataFrame, timing: Timing, n_trs: int) -> FloatArray:
    """Haemodynamic responses to the rate, the length and the identity of words.

    No language model has a part in this, so none is favoured.

    Returns
    -------
    array of shape (n_trs, n_sources), z-scored
    """
    lower = words.word.str.lower()
    lexicon = {w: named_generator(0, w).standard_normal(N_LEXICAL_SOURCES) for w in set(lower)}
    lengths = lower.str.len().to_numpy()
    values = np.column_stack([np.ones(len(words)), lengths - 4, [lexicon[w] for w in lower]])
    lags = np.arange(0, 24, timing.tr)
    response = lags**5 * np.exp(-lags) / 120 - lags**15 * np.exp(-lags) / 1.3e12 / 6
    # Words before row 0 still echo in the first rows.
    early = Timing(timing.tr, timing.start - len(lags) * timing.tr)
    drive = early.resample(words, values, n_trs + len(lags))
    sources = np.column_stack([np.convolve(column, response) for column in drive.T])
    return _zscore(sources[len(lags) : len(drive)])


def simulate_recording(
    path: str | Path,
    words: pd.DataFrame,
    timing: Timing,
    *,
    subject: str,
    story: str,
    distance: FloatArray,
    repeats: int,
    seed: int,
) -> None:
    """Write one subject's simulated responses to one story.

    Each voxel mixes a language signal, a signal that is locked to the stimulus but unrelated to
    the words, and noise. A subject's mixture is the same in every story. Each voxel's shares of
    variance are saved as ``planted/language`` and ``planted/unrelated``. The signal is
    stronger where ``distance``, which has a number of millimetres for each voxel, is smaller.
    """
    n_trs, voxels = int((words.offset.max() - timing.start) / timing.tr), len(distance)
    if n_trs < 10:
        raise InputError(f"{story} lasts {n_trs} TRs after dataset.start. Simulate a longer story.")
    language = language_sources(words, timing, n_trs)
    drift = named_generator(seed, "unrelated", story).standard_normal((n_trs, N_UNRELATED_SOURCES))
    unrelated = _zscore(gaussian_filter1d(drift, 1.5 / timing.tr, axis=0))
    brain = named_generator(seed, "brain", subject)
    noise = named_generator(seed, "noise", subject, story)
    signal_share, language_part = brain.beta(0.35, 4, voxels), brain.beta(3, 2, voxels)
    nearest_first = np.argsort(distance + brain.normal(0, SCATTER_MM, voxels))
    signal_share[nearest_first] = np.sort(signal_share)[::-1]
    shares = {
        "language": signal_share * language_part,
        "unrelated": signal_share * (1 - language_part),
    }
    weights = [_mixture(brain, sources.shape[1], voxels) for sources in (language, unrelated)]

    with atomic_write(path) as partial, h5py.File(partial, "w") as file:
        file.attrs["simulated"] = True
        file.create_group("planted").update(shares)
        mean = file.create_dataset("data", (n_trs, voxels), float)
        if repeats > 1:
            file.create_dataset("individual_repeats", (repeats, n_trs, voxels), float)
        for block in column_blocks(voxels, VOXELS_PER_BLOCK):
            runs: FloatArray = noise.standard_normal((repeats, n_trs, block.stop - block.start))
            runs *= np.sqrt(1 - signal_share[block])
            for sources, weight, share in zip(
                (language, unrelated), weights, shares.values(), strict=True
            ):
                runs += sources @ (weight[:, block] * np.sqrt(share[block]))
            runs = _zscore(runs)
            if block.start == 0:
                runs[..., NAN_VOXEL], runs[..., CONSTANT_VOXEL] = np.nan, 0
            mean[:, block] = runs.mean(axis=0)
            if repeats > 1:
                file["individual_repeats"][..., block] = runs


def _mixture(rng: np.random.Generator, n_sources: int, n_voxels: int) -> FloatArray:
    """Random weights of unit length for each voxel, with the earlier sources stronger."""
    weights = rng.standard_normal((n_sources, n_voxels))
    weights *= np.arange(1, n_sources + 1)[:, None] ** -0.5
    return weights / np.linalg.norm(weights, axis=0)


def _zscore(series: FloatArray) -> FloatArray:
    centred = series - series.mean(axis=-2, keepdims=True)
    return centred / centred.std(axis=-2, keepdims=True)
