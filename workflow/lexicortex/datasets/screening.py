"""Faults in the values of a subject's scans, found on a sample of the voxels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, BoolArray, FloatArray, IntArray, column_blocks, varies
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.scans import Repeats, open_scan

N_SAMPLED, N_COMPARED = 256, 16
SAME_REPEAT, SAME_STORY = 0.97, 0.8
"""How alike the signs of two runs' noise are in copies: correlations of 0.999 and 0.95."""
LEAST_OVERLAP, LEAST_VALUES = 20, 100
OTHER_UNITS = 4
"""A mean of 16 repeats varies at least a quarter as much as one of them."""
OTHER_GAIN = 1.5
"""A smaller factor is enough where the baseline has it too, which no averaging explains."""
WILD_VOLUME, MOST_WILD = 10, 0.1


@dataclass(frozen=True)
class Sample:
    """Evenly spaced voxels of one run.

    Attributes
    ----------
    name, story : which run it is
    signs : of the second differences in time, before cleaning. Drift and units do not move them.
    spread : each voxel's standard deviation after cleaning, or NaN if it has no signal
    baseline : each voxel's mean before cleaning
    wild : the volumes, counted in the file, that lie far from all others after cleaning
    """

    name: str
    story: str
    signs: IntArray
    spread: FloatArray
    baseline: FloatArray
    wild: Sequence[int]


def sample_runs(story: str, scan: Scan, repeats: Repeats) -> Iterator[Sample]:
    runs = repeats.raw(slice(None, None, -(-repeats.shape[2] // N_SAMPLED)))
    signs = np.sign(np.nan_to_num(np.diff(runs, 2, axis=1))).astype(np.int8)
    baselines, runs = runs.mean(axis=1), repeats.clean(runs)
    each = zip(repeats.names, signs, baselines, runs, varies(runs), strict=True)
    for name, own, baseline, run, live in each:
        wild = [scan.trim[0] + int(row) for row in _wild_volumes(run[:, live])]
        yield Sample(name, story, own, np.where(live, run.std(axis=0), np.nan), baseline, wild)


def find_faults(samples: Sequence[Sample]) -> list[str]:
    """Copies, runs in other units, and volumes that would outweigh the rest of their run."""
    problems = [
        f"{own.name} has volumes that lie over {WILD_VOLUME} standard deviations from the others: "
        f"{', '.join(map(str, own.wild[:10]))}, counted from 0. Drop them with dataset.trim, or "
        "give each a column in dataset.confounds that is 1 there and 0 elsewhere."
        for own in samples
        if own.wild
    ]
    if samples and (live := _live(samples)).any():
        problems += [*_copies(samples, np.flatnonzero(live)), *_other_units(samples, live)]
    return problems


def screen_subject(scans: Mapping[str, Scan]) -> list[str]:
    """The problems that preparing a subject's responses would stop at."""
    samples: list[Sample] = []
    for story, scan in scans.items():
        with open_scan(scan) as repeats:
            samples += sample_runs(story, scan, repeats)
    if _live(samples).any():
        return find_faults(samples)
    return find_faults(samples) + no_voxel_left(scans, [_usable(s) for s in scans.values()])


def no_voxel_left(scans: Mapping[str, Scan], valid: Sequence[BoolArray]) -> list[str]:
    """The problem, if no voxel is valid in all the scans."""
    if np.all(valid, axis=0).any():
        return []
    names = [scan.name for scan in scans.values()]
    empty = [name for name, own in zip(names, valid, strict=True) if not own.any()]
    return [
        f"{', '.join(empty or names)}: every voxel has NaN, is constant, or is zero for over a "
        "tenth of the time, in some run. Check the mask. If whole TRs or repeats are missing, "
        "trim those TRs or remove those repeats; or put the subject in dataset.exclude."
    ]


def _usable(scan: Scan) -> BoolArray:
    with open_scan(scan) as repeats:
        n_repeats, n_trs, n_voxels = repeats.shape
        blocks = column_blocks(n_voxels, BLOCK_VALUES // (n_repeats * n_trs))
        return np.concatenate([varies(repeats.read(block)).all(axis=0) for block in blocks])


def _live(samples: Sequence[Sample]) -> BoolArray:
    return ~np.isnan([own.spread for own in samples]).any(axis=0)


def _wild_volumes(run: FloatArray) -> IntArray:
    """Those in which a quarter of the voxels are far out. Cleaning smears the worst over others."""
    distances = np.abs(run - np.median(run, axis=0))
    deviation = np.median(distances, axis=0) / 0.6745
    if not deviation.any():
        return np.empty(0, int)
    far = np.percentile(distances[:, deviation > 0] / deviation[deviation > 0], 75, axis=1)
    is_few = np.mean(far > WILD_VOLUME) <= MOST_WILD
    return np.flatnonzero(is_few & (far > max(WILD_VOLUME, far.max() / 2)))


def _copies(samples: Sequence[Sample], voxels: IntArray) -> Iterator[str]:
    """Two runs are compared at every shift, since a copy may have been cut or trimmed otherwise."""
    voxels = voxels[:: -(-len(voxels) // N_COMPARED)]
    size = 2 * max(len(own.signs) for own in samples) + 2
    spectra = [np.fft.rfft(own.signs[:, voxels].astype(np.float32), size, 0) for own in samples]
    counts = [np.fft.rfft(np.abs(own.signs[:, voxels]).sum(axis=1), size) for own in samples]
    rows = [np.fft.rfft(np.ones(len(own.signs)), size) for own in samples]
    least = max(LEAST_OVERLAP * len(voxels), LEAST_VALUES) / 2
    for i, j in combinations(range(len(samples)), 2):
        first, second = samples[i], samples[j]
        agreement = np.fft.irfft(np.vecdot(spectra[j], spectra[i]))
        most = np.fft.irfft(counts[i] * rows[j].conj() + rows[i] * counts[j].conj()) / 2
        repeated = first.story == second.story
        if ((most > least) & (agreement > (SAME_REPEAT if repeated else SAME_STORY) * most)).any():
            harm = "the noise ceiling would be too high" if repeated else "no test would be fair"
            yield (
                f"{second.name} is a copy of {first.name}, in whole or in part, so {harm}. "
                "Replace it with the right scan, or leave it out."
            )


def _other_units(samples: Sequence[Sample], live: BoolArray) -> Iterator[str]:
    """Units scale all voxels alike, which more noise or less signal does not."""
    logs = np.log([own.spread[live] for own in samples])
    order = np.argsort(np.median(logs, axis=1))
    for other in (order[0], order[-1]):
        middle = order[len(order) // 2]
        low, ratio, high = np.percentile(logs[other] - logs[middle], [25, 50, 75])
        expected = np.exp(ratio) * samples[middle].baseline[live]
        alike = np.abs(samples[other].baseline[live] - expected) < 0.1 * np.abs(expected)
        least = OTHER_GAIN if alike.mean() > 0.5 else OTHER_UNITS
        if abs(ratio) > max(np.log(least), 3 * (high - low)):
            small, large = (samples[n].name for n in (middle, other)[:: 1 if ratio > 0 else -1])
            yield (
                f"{large} varies {np.exp(abs(ratio)):,.1f} times as much as {small}, so they seem "
                "to be in other units. Set dataset.clean.standardize to true, or save them alike."
            )
