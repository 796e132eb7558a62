"""What is read, and how, for one subject and one story."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

IMAGE = re.compile(r"(\.(func|[dp]tseries))?\.(nii(\.gz)?|gii)$", re.IGNORECASE)
TEXT = (".txt", ".tsv", ".csv", ".1d", ".dat")


def is_volume(path: str) -> bool:
    image = IMAGE.search(path)
    return image is not None and image[0].lower() in (".nii", ".nii.gz")


@dataclass(frozen=True)
class Scan:
    """One subject's responses to one story, and what is done to them on reading.

    Attributes
    ----------
    runs : for each repeat its file, or the files of its two hemispheres
        An array file may hold several repeats.
    trim : the TRs to drop from the start and from the end
    trims : the same for each file, if they differ. A start between two TRs is interpolated.
    mask, order : for 4-D volumes
    cutoff : the shortest period of drift to remove, in seconds, if any is
    polynomial : the degree of the trend that goes with it
    confounds : a table for each run, if any
    screen : whether to fill dropouts and look for faults, as published data does not need
    confounds_trim : the rows at each end of those tables whose volumes the files lack
    array : the name of the responses, in a file of several arrays
    transpose : whether a matrix has a row for each voxel, if the user has said
    atlas : the labels of parcels to average into, in a file for each file of a run
    """

    runs: Sequence[Sequence[str]]
    tr: float = 2.0
    trim: Sequence[int] = (0, 0)
    checksum: str | None = None
    mask: str | None = None
    order: Literal["nilearn", "pycortex"] = "nilearn"
    cutoff: float | None = None
    standardize: bool = False
    confounds: Sequence[str] = field(default_factory=list)
    confound_names: Sequence[str] = field(default_factory=list)
    screen: bool = False
    confounds_trim: Sequence[int] = (0, 0)
    array: str | None = None
    transpose: bool | None = None
    atlas: Sequence[str] = ()
    polynomial: int = 2
    trims: Sequence[tuple[float, int]] = ()

    @property
    def name(self) -> str:
        return self.runs[0][0]

    @property
    def is_volume(self) -> bool:
        return is_volume(self.name)

    @property
    def paths(self) -> list[str]:
        paths = (
            *(path for run in self.runs for path in run),
            *self.confounds,
            self.mask,
            *self.atlas,
        )
        return [path for path in paths if path]
