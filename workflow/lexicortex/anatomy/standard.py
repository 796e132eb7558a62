"""An anatomy without a mask or a pycortex subject: on a standard surface, or in an atlas."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from scipy.sparse import csr_array

from lexicortex.anatomy.canvas import Canvas
from lexicortex.anatomy.meshes import VERTICES, mesh_of, surface_canvas
from lexicortex.anatomy.slices import slice_canvas
from lexicortex.anatomy.stored import Anatomy
from lexicortex.anatomy.surface import Surface
from lexicortex.arrays import IntArray
from lexicortex.datasets.anatomy import SurfaceFiles
from lexicortex.datasets.atlases import kind_of, open_parcels, read_atlas
from lexicortex.datasets.grid import grid_of, read_volume
from lexicortex.datasets.images import ImageSeries
from lexicortex.datasets.name_tables import read_names
from lexicortex.datasets.scan import IMAGE
from lexicortex.datasets.scans import open_runs
from lexicortex.errors import InputError

CORTEX = ("CIFTI_STRUCTURE_CORTEX_LEFT", "CIFTI_STRUCTURE_CORTEX_RIGHT")


def standard_anatomy(files: SurfaceFiles, *, drawn: bool = True) -> Anatomy:
    """It has a canvas if it is to be ``drawn``, and lies in a volume or on a standard surface."""
    paths, columns = files.atlas or files.run.runs[0], None
    if files.atlas:
        columns = (atlas := read_atlas(files.atlas)).parcels
    if files.atlas and kind_of(paths[0]) == "volume":
        image, labels = read_volume(paths[0])
        grid = grid_of(image, np.nan_to_num(labels).round() > 0, "nilearn")
        canvas = _by_parcel(slice_canvas(grid), atlas.parcels) if drawn else None
        return Anatomy(grid, canvas, {}, columns)
    if paths[0].lower().endswith(".nii"):
        axis = nibabel.load(paths[0]).header.get_axis(1)
        space, places = Surface.of_cifti(axis), _of_cifti(axis)
    else:
        sizes = atlas.sizes if files.atlas else _sizes(files)
        space, places = Surface(sizes), np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    sizes, canvas = [*map(len, places)], None
    if files.mesh and {*sizes} != {VERTICES[files.mesh]}:
        raise InputError(
            f"{paths[0]} has {sizes} vertices, but {files.mesh} has {VERTICES[files.mesh]:,} in "
            "each hemisphere. Correct dataset.anatomy.surface."
        )
    mesh = files.mesh or mesh_of(sizes, " ".join([*paths, files.run.name]))
    if drawn and mesh and len(places) == 2:
        canvas = surface_canvas(mesh, places, sum(space.sizes))
        canvas = canvas if columns is None else _by_parcel(canvas, columns)
    return Anatomy(space, canvas, _regions(files), columns)


def _sizes(files: SurfaceFiles) -> list[int]:
    if IMAGE.search(files.run.name):
        return [ImageSeries([path], None).shape[1] for path in files.run.runs[0]]
    with open_runs(files.run) as (run,):
        return [run.shape[2] // 2, -(-run.shape[2] // 2)]


def _of_cifti(axis: Any) -> list[IntArray]:
    """For each hemisphere that it has, each vertex's place along the axis, or -1."""
    sides = []
    for name in (name for name in CORTEX if name in axis.nvertices):
        sides.append(places := np.full(axis.nvertices[name], -1))
        if isinstance(axis, nibabel.cifti2.ParcelsAxis):
            for place, vertices in enumerate(axis.vertices):
                places[vertices.get(name, [])] = place
        else:
            own = np.flatnonzero(axis.name == name)
            places[axis.vertex[own]] = own
    return sides


def _by_parcel(canvas: Canvas, parcels: IntArray) -> Canvas:
    places = np.flatnonzero(parcels >= 0)
    members = np.ones(len(places), np.float32), (places, parcels[places])
    return replace(
        canvas, weights=canvas.weights @ csr_array(members, (len(parcels), parcels.max() + 1))
    )


def _regions(files: SurfaceFiles) -> dict[str, IntArray]:
    if not files.regions:
        return {}
    run = files.run.runs[0]
    atlas = (
        open_parcels(run, files.regions, None)[1]
        if IMAGE.search(run[0])
        else read_atlas(files.regions)
    )
    if not IMAGE.search(run[0]) and list(atlas.sizes) != _sizes(files):
        raise InputError(f"{files.regions[0]} is of another surface than {run[0]}.")
    table = files.region_names and read_names(Path(files.region_names))
    names = np.array(atlas.named(table.of(atlas.labels, files.regions[0]) if table else ()))
    members = {str(name): np.flatnonzero(names == name) for name in names}
    return {name: np.flatnonzero(np.isin(atlas.parcels, own)) for name, own in members.items()}
