"""One subject's runs of one story, trimmed and cleaned, whatever files they lie in."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.arrays.resampling import rows_from
from lexicortex.datasets.cleaning import drift_terms, fill_dropouts, residual, span, spread
from lexicortex.datasets.confounds import read_confounds
from lexicortex.datasets.grid import read_mask
from lexicortex.datasets.recordings import Recording, open_recording
from lexicortex.datasets.scan import Scan
from lexicortex.errors import InputError

MAX_UNEQUAL_SECONDS = 10


class Repeats:
    """The runs of a scan, cut to the shortest and then trimmed. None is read until asked for.

    Attributes
    ----------
    shape : the numbers of repeats, TRs and voxels
    names : of each repeat, for messages
    target_names, atlas : of the columns, if the files or an atlas name them
    drift : the terms of slow drift, in the shape (n_trs, n_terms), or else a constant
    nuisance : for each repeat, by its table or name, those terms and its confounds
        It is empty if nothing is cleaned.
    """

    def __init__(self, scan: Scan, runs: Sequence[Recording]) -> None:
        self._scan, self._runs = scan, runs
        self.simulated = any(run.simulated for run in runs)
        repeats, lengths, widths = zip(*(run.shape for run in runs), strict=True)
        trims = scan.trims or [(scan.trim[0], scan.trim[1])] * len(runs)
        self._firsts = [first for first, _ in trims]
        kept = [int(n - first - last) for n, (first, last) in zip(lengths, trims, strict=True)]
        if len(set(widths)) > 1 or np.ptp(kept) * scan.tr > MAX_UNEQUAL_SECONDS:
            sizes = ", ".join(f"{f[0]} {r.shape[1:]}" for f, r in zip(scan.runs, runs, strict=True))
            raise InputError(
                f"Repeats of one story differ in TRs or voxels: {sizes}. Remove a run that was cut "
                "short. If these are parts of a story, list each part as a story."
            )
        for files, run in zip(scan.runs, runs, strict=True):
            if run.tr and abs(run.tr - scan.tr) > 1e-3:
                raise InputError(
                    f"{files[0]} has a TR of {run.tr:g} s, but dataset.tr is {scan.tr:g}. "
                    "Correct whichever is wrong."
                )
        check_same_names({files[0]: run.names for files, run in zip(scan.runs, runs, strict=True)})
        self.target_names, self.atlas = max((run.names for run in runs), key=len), runs[0].atlas
        if (n_trs := min(kept)) < 2:
            raise InputError(f"{scan.name} has {min(lengths)} TRs, too few to trim {scan.trim}.")
        self.shape = (sum(repeats), n_trs, widths[0])
        if scan.confounds and max(repeats) > 1:
            raise InputError(f"{scan.name} holds several runs, but dataset.confounds is for one.")
        self.names = [
            f"repeat {number + 1} in {files[0]}" if n_repeats > 1 else files[0]
            for files, n_repeats in zip(scan.runs, repeats, strict=True)
            for number in range(n_repeats)
        ]
        self.drift = (
            drift_terms(n_trs, scan.tr, scan.cutoff, scan.polynomial)
            if scan.cutoff
            else np.ones((n_trs, 1))
        )
        confounds = (
            read_confounds(path, scan.confound_names, length, scan.confounds_trim)
            for path, length in zip(scan.confounds, lengths, strict=False)
        )
        shifted = (rows_from(*own, n_trs) for own in zip(confounds, self._firsts, strict=False))
        tables = [np.hstack([self.drift, own]) for own in shifted]
        self.nuisance = dict(zip(scan.confounds, tables, strict=True))
        if not tables and (scan.cutoff or scan.standardize):
            self.nuisance = dict.fromkeys(self.names, self.drift)

    def read(self, voxels: slice) -> FloatArray:
        """Read an array of shape (n_repeats, n_trs, n_chosen), in float64."""
        return self.clean(self.raw(voxels))

    def raw(self, voxels: slice) -> FloatArray:
        """`read` without cleaning. Infinity becomes NaN."""
        blocks = [
            self._kept(run.read(voxels), at)
            for run, at in zip(self._runs, self._firsts, strict=True)
        ]
        block = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        block[np.isinf(block)] = np.nan
        return block

    def clean(self, block: FloatArray) -> FloatArray:
        """Clean what `raw` gave, in place."""
        for run in block if self._scan.screen else ():
            fill_dropouts(run)
        for run, basis in zip(block, self._bases, strict=False):
            run[:] = residual(run, basis)
            if self._scan.standardize:
                run /= spread(run)
        return block

    def _kept(self, block: FloatArray, first: float) -> FloatArray:
        if not first % 1:
            return block[:, int(first) :][:, : self.shape[1]]
        block[np.isinf(block)] = np.nan
        for run in block:  # or they would be smeared over their neighbours
            fill_dropouts(run)
        return np.array([rows_from(run, first, self.shape[1]) for run in block])

    @cached_property
    def _bases(self) -> list[FloatArray]:
        return [span(terms) for terms in self.nuisance.values()]


def check_same_names(headers: Mapping[str, Sequence[str]]) -> None:
    """Refuse files whose columns are named otherwise, or lie in another order."""
    named = [(path, names) for path, names in headers.items() if names]
    for path, names in named[1:]:
        for place, (ours, theirs) in enumerate(zip(named[0][1], names, strict=False), start=1):
            if ours.casefold() != theirs.casefold():
                raise InputError(
                    f"Series {place} is {ours!r} in {named[0][0]}, but {theirs!r} in {path}. "
                    "Give all runs the same columns, in the same order."
                )


@contextmanager
def open_runs(scan: Scan) -> Iterator[list[Recording]]:
    grid = read_mask(scan.mask, scan.order) if scan.mask else None
    how = {key: getattr(scan, key) for key in ("checksum", "atlas", "array", "transpose")}
    with ExitStack() as stack:
        yield [stack.enter_context(open_recording(*run, grid=grid, **how)) for run in scan.runs]


@contextmanager
def open_scan(scan: Scan) -> Iterator[Repeats]:
    """Open every run, and check their headers against each other."""
    with open_runs(scan) as runs:
        yield Repeats(scan, runs)
