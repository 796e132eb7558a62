"""Choose the files that say where a subject's voxels lie."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal

from lexicortex.errors import InputError, suggest

TRANSFORM = "scans"
"""The name that the chosen transform goes by, whatever its folder is called."""
MATRICES = f"transforms/{TRANSFORM}/matrices.xfm"
REFERENCE = f"transforms/{TRANSFORM}/reference.nii.gz"
THICK_MASK = f"transforms/{TRANSFORM}/mask_thick.nii.gz"
SURFACE = re.compile(r"surfaces/(flat|wm|pia|fiducial)_([lr]h)\.(gii|npz|vtk|off|stl)")
EXTRAS = ("overlays.svg", "surface-info/curvature.npz")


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


def list_subject(folder: Path) -> list[str]:
    """The paths within a pycortex subject's folder, with links that DataLad has yet to fetch."""
    paths = (path for pattern in ("*", "*/*", "transforms/*/*") for path in folder.glob(pattern))
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def choose_pycortex(
    folder: str,
    listing: Collection[str],
    transform: str | None,
    locate: Callable[[str], str],
    *,
    with_mask: bool,
) -> dict[str, str]:
    """The files of a pycortex subject that a flatmap needs. ``locate`` gives each one's path."""
    places = {path: path for path in _surfaces(folder, listing)}
    own = f"transforms/{_transform(folder, listing, transform)}"
    for place in (MATRICES, REFERENCE, *[THICK_MASK] * with_mask):
        places[place] = path = f"{own}/{Path(place).name}"
        if path not in listing:
            advice = " Set dataset.anatomy.mask and dataset.anatomy.order." * (place == THICK_MASK)
            raise InputError(f"{folder} has no {path}.{advice}")
    return {place: locate(path) for place, path in places.items()}


def simulated_anatomy(folder: str) -> AnatomyFiles:
    """The surfaces that pycortex ships, with a transform and a mask that a job will make."""
    shipped = distribution("pycortex").files or []
    overlay = next(file for file in shipped if file.match("db/S1/overlays.svg"))
    s1 = Path(overlay.locate()).resolve().parent
    files = {path: str(s1 / path) for path in _surfaces(str(s1), list_subject(s1))}
    files |= {place: f"{folder}/{place}" for place in (MATRICES, REFERENCE)}
    return AnatomyFiles(f"{folder}/{THICK_MASK}", "pycortex", files, mask_of_transform=True)


def _surfaces(folder: str, listing: Collection[str]) -> Iterator[str]:
    found = {path: match for path in listing if (match := SURFACE.fullmatch(path))}
    sides = {match.group(1, 2) for match in found.values()}
    whole = {kind for kind, _ in sides if {(kind, "lh"), (kind, "rh")} <= sides}
    if not ({"flat", "wm", "pia"} <= whole or {"flat", "fiducial"} <= whole):
        raise InputError(
            f"{folder} lacks the flat, wm or pia surface of a hemisphere. Expected one subject's "
            "folder of a pycortex filestore, with files such as surfaces/flat_lh.gii."
        )
    yield from found
    yield from (path for path in EXTRAS if path in listing)


def _transform(folder: str, listing: Collection[str], wanted: str | None) -> str:
    names = [path.split("/")[1] for path in listing if path.endswith("/matrices.xfm")]
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    problem = f"no transform {wanted!r}" if wanted else f"{len(names)} transforms"
    raise InputError(
        f"{folder} has {problem}. Set dataset.anatomy.transform. {suggest(wanted or '', names)}"
    )
