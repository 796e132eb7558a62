"""The files that say where a subject's voxels lie."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from lexicortex.datasets.scan import Scan

TRANSFORM = "scans"
"""The name that the chosen transform goes by, whatever its folder is called."""
MATRICES = f"transforms/{TRANSFORM}/matrices.xfm"
REFERENCE = f"transforms/{TRANSFORM}/reference.nii.gz"
THICK_MASK = f"transforms/{TRANSFORM}/mask_thick.nii.gz"


@dataclass(frozen=True)
class AnatomyFiles:
    """A mask, and perhaps surfaces and labels.

    Attributes
    ----------
    pycortex : dict
        For each path within a pycortex subject's folder, the file that belongs there.
    mask_of_transform : whether the mask is the one that pycortex keeps with the transform
    """

    mask: str
    order: Literal["nilearn", "pycortex"]
    pycortex: dict[str, str] = field(default_factory=dict)
    mask_of_transform: bool = False
    regions: str | None = None
    region_names: str | None = None

    @property
    def paths(self) -> list[str]:
        paths = (self.mask, *self.pycortex.values(), self.regions, self.region_names)
        return [path for path in paths if path]


@dataclass(frozen=True)
class SurfaceFiles:
    """What places the columns of a subject with no mask: on a surface, or in an atlas.

    Attributes
    ----------
    run : one run's files, whose headers may have the mesh or the parcels
    atlas, regions : label files, whose parcels are the columns or are sets of them
    region_names : a table that names those regions
    mesh : the standard surface, if the config names it
    """

    run: Scan
    atlas: Sequence[str] = ()
    regions: Sequence[str] = ()
    region_names: str | None = None
    mesh: str | None = None

    @property
    def paths(self) -> list[str]:
        return [*self.atlas, *self.regions, *filter(None, [self.region_names])]
