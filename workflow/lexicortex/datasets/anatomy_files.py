"""Choose the files that say where a subject's voxels lie."""

import re
from collections.abc import Collection, Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from lexicortex.datasets.anatomy import MATRICES, REFERENCE, THICK_MASK, AnatomyFiles, SurfaceFiles
from lexicortex.datasets.downloads import find_in
from lexicortex.datasets.finder import Finder
from lexicortex.datasets.scan import Scan
from lexicortex.datasets.scan_files import label_files
from lexicortex.errors import InputError, suggest
from lexicortex.errors.presence import explain_missing

PYCORTEX = "derivative/pycortex-db/{subject}"
SIMULATED_CORTEX = PYCORTEX.format(subject="S1")
SURFACE = re.compile(r"surfaces/(flat|wm|pia|fiducial)_([lr]h)\.(gii|npz|vtk|off|stl)")
EXTRAS = ("overlays.svg", "surface-info/curvature.npz")


def find_anatomy(finder: Finder, subject: str, brain_mask: Path | None) -> AnatomyFiles | None:
    """``brain_mask`` came with the scans, and serves if the config names no mask or surfaces."""
    if finder.dataset.source == "simulated":
        return simulated_anatomy(f"{finder.simulated}/{SIMULATED_CORTEX}")
    given = finder.dataset.anatomy.of(subject)
    given["mask"] = given["mask"] or (None if given["pycortex"] else brain_mask)
    mask, regions, names = (
        given[key] and finder.existing(f"dataset.anatomy.{key}", given[key])
        for key in ("mask", "regions", "region_names")
    )
    if not ((surfaces := _find_pycortex(finder, subject, given)) or mask):
        return None
    order = finder.dataset.anatomy.order or ("nilearn" if mask else "pycortex")
    return AnatomyFiles(mask or surfaces.pop(THICK_MASK), order, surfaces, not mask, regions, names)


def find_surfaces(finder: Finder, subject: str, scan: Scan) -> SurfaceFiles:
    dataset, names = finder.dataset, finder.dataset.anatomy.of(subject)["region_names"]
    return SurfaceFiles(
        Scan(scan.runs[:1], scan.tr, array=scan.array, transpose=scan.transpose),
        label_files(finder, "dataset.atlas", dataset.atlas, subject),
        label_files(finder, "dataset.anatomy.regions", dataset.anatomy.regions, subject),
        names and finder.existing("dataset.anatomy.region_names", names),
        dataset.anatomy.surface,
    )


def _find_pycortex(finder: Finder, subject: str, given: dict[str, Any]) -> dict[str, str]:
    """ds003020 publishes surfaces for some subjects, and a local copy need not hold them."""
    dataset, published = finder.dataset, PYCORTEX.format(subject=subject) + "/"
    folder, transform = Path(given["pycortex"] or published), given["transform"]
    with_mask = not given["mask"]
    if given["pycortex"]:
        if not folder.is_dir():
            raise InputError(explain_missing(folder))
        places = _choose(str(folder), _list_subject(folder), transform, with_mask=with_mask)
        return {
            place: finder.existing("dataset.anatomy", folder / p) for place, p in places.items()
        }
    paths = [path for path in finder.manifests["ds003020"] if path.startswith(published)]
    listing = [path.removeprefix(published) for path in paths]
    if dataset.root:
        listing = _list_subject(folder := find_in(Path(dataset.root), published))
    if dataset.source != "ds003020" or not listing:
        return {}
    places = _choose(str(folder), listing, transform or f"{subject}_auto", with_mask=with_mask)
    return {place: finder.in_ds003020(published + path) for place, path in places.items()}


def _list_subject(folder: Path) -> list[str]:
    """The paths within a pycortex subject's folder, with links that DataLad has yet to fetch."""
    paths = (path for pattern in ("*", "*/*", "transforms/*/*") for path in folder.glob(pattern))
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _choose(
    folder: str, listing: Collection[str], transform: str | None, *, with_mask: bool
) -> dict[str, str]:
    """The files of a pycortex subject that a flatmap needs, by their place in a private copy."""
    places = {path: path for path in _surfaces(folder, listing)}
    own = f"transforms/{_transform(folder, listing, transform)}"
    for place in (MATRICES, REFERENCE, *[THICK_MASK] * with_mask):
        places[place] = path = f"{own}/{Path(place).name}"
        if path not in listing:
            advice = " Set dataset.anatomy.mask and dataset.anatomy.order." * (place == THICK_MASK)
            raise InputError(f"{folder} has no {path}.{advice}")
    return places


def simulated_anatomy(folder: str) -> AnatomyFiles:
    """The surfaces that pycortex ships, with a transform and a mask that a job will make."""
    shipped = distribution("pycortex").files or []
    overlay = next(file for file in shipped if file.match("db/S1/overlays.svg"))
    s1 = Path(overlay.locate()).resolve().parent
    files = {path: str(s1 / path) for path in _surfaces(str(s1), _list_subject(s1))}
    files |= {place: f"{folder}/{place}" for place in (MATRICES, REFERENCE)}
    return AnatomyFiles(f"{folder}/{THICK_MASK}", "pycortex", files, mask_of_transform=True)


def _surfaces(folder: str, listing: Collection[str]) -> Iterator[str]:
    found = {path: match for path in listing if (match := SURFACE.fullmatch(path))}
    sides = {match.group(1, 2) for match in found.values()}
    paired = {kind for kind, _ in sides if {(kind, "lh"), (kind, "rh")} <= sides}
    if not ({"flat", "wm", "pia"} <= paired or {"flat", "fiducial"} <= paired):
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
