"""Values at times in the stimulus, which any run resamples to its own TRs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.arrays.resampling import LANCZOS_LOBES, lanczos
from lexicortex.stimulus.timing import Timing, resample

if TYPE_CHECKING:
    import h5py


@dataclass(frozen=True)
class Events:
    """A row of ``values`` at each of ``times``, in seconds. A TR sums those near it."""

    values: FloatArray
    times: FloatArray
    resampling: str = "lanczos"

    def at(self, timing: Timing, n_trs: int) -> FloatArray:
        positions = timing.in_trs(self.times)
        return resample(positions, self.values, n_trs, self.resampling).astype(np.float32)

    def write(self, group: h5py.Group) -> None:
        group.update(word_values=self.values, word_times=self.times)
        group["word_values"].attrs["resampling"] = self.resampling


@dataclass(frozen=True)
class Frames:
    """A signal, whose row ``i`` stands for the ``step`` seconds from ``start + i * step`` on.

    Attributes
    ----------
    before, after : its value beyond each end, in the shape (n_dimensions,)
    resampling : a TR takes the ``mean`` of its own time, or a ``lanczos`` mean around its centre
    """

    values: FloatArray
    step: float
    start: float
    before: FloatArray
    after: FloatArray
    resampling: str = "lanczos"

    def at(self, timing: Timing, n_trs: int) -> FloatArray:
        from scipy.sparse import csr_array  # slow to import, and planning a study does without

        # All in frames. The filter passes what the coarser of the frames and the TRs can hold.
        tr, n_frames = timing.tr / self.step, len(self.values)
        centres = (timing.start - self.start) / self.step + tr * (np.arange(n_trs)[:, None] + 0.5)
        radius = int(LANCZOS_LOBES * max(tr, 1)) + 1
        frames = np.floor(centres).astype(int) + np.arange(-radius, radius + 1)
        distance = np.round(frames + 0.5 - centres, 9)
        if self.resampling == "lanczos":
            weights = lanczos(distance / max(tr, 1))
        else:
            weights = np.clip((tr + 1) / 2 - np.abs(distance), 0, min(tr, 1))
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        inside = (frames >= 0) & (frames < n_frames)
        places = np.nonzero(inside)[0], frames[inside]
        rows = csr_array((weights[inside], places), shape=(n_trs, n_frames)) @ self.values
        for outside, value in ((frames < 0, self.before), (frames >= n_frames, self.after)):
            rows += np.outer((weights * outside).sum(axis=1), value)
        return rows.astype(np.float32, copy=False)

    def write(self, group: h5py.Group) -> None:
        group.update(frame_values=self.values, frame_ends=np.array([self.before, self.after]))
        own = {"step": self.step, "start": self.start, "resampling": self.resampling}
        group["frame_values"].attrs.update(own)


def has_series(group: h5py.Group) -> bool:
    """If not, a story's values lie only on a grid of TRs."""
    return "word_values" in group or "frame_values" in group


def read_series(group: h5py.Group, columns: slice = slice(None)) -> Events | Frames:
    if "word_values" in group:
        own = group["word_values"]
        return Events(own[:, columns], group["word_times"][:], own.attrs["resampling"])
    own, (before, after) = group["frame_values"], group["frame_ends"][:, columns]
    return Frames(own[:, columns], before=before, after=after, **own.attrs)
