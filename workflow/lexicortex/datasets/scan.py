"""What is read, and how, for one subject and one story."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

IMAGE = re.compile(r"(\.(func|dtseries))?\.(nii(\.gz)?|gii)$", re.IGNORECASE)


@dataclass(frozen=True)
class Scan:
    """One subject's responses to one story, and what is done to them on reading.

    Attributes
    ----------
    runs : for each repeat its file, or the files of its two hemispheres
        An array file may hold several repeats.
    trim : the TRs to drop from the start and from the end
    mask, order : for 4-D volumes
    cutoff : the shortest period of drift to remove, in seconds, if any is
    confounds : a table for each run, if any
    screen : whether to fill dropouts and look for faults, as published data does not need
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

    @property
    def name(self) -> str:
        return self.runs[0][0]

    @property
    def is_volume(self) -> bool:
        image = IMAGE.search(self.name)
        return image is not None and image[0].lower() in (".nii", ".nii.gz")

    @property
    def paths(self) -> list[str]:
        paths = (*(path for run in self.runs for path in run), *self.confounds, self.mask)
        return [path for path in paths if path]
