"""From a subject's mask, surfaces and labels to one anatomy."""

from dataclasses import replace

import nibabel

from lexicortex.anatomy.flatmap import flatten
from lexicortex.anatomy.labels import read_regions
from lexicortex.anatomy.slices import slice_canvas
from lexicortex.anatomy.stored import Anatomy
from lexicortex.arrays import IntArray
from lexicortex.datasets.anatomy import REFERENCE, AnatomyFiles
from lexicortex.datasets.grid import Grid, read_mask
from lexicortex.errors import InputError

ADVICE = "Choose the dataset.anatomy.transform that was made for these scans."


def prepare_anatomy(files: AnatomyFiles) -> Anatomy:
    """Make a flatmap where there are surfaces, and otherwise slices."""
    grid, labelled = read_volumes(files)
    if not files.pycortex:
        return Anatomy(grid, slice_canvas(grid), labelled)
    canvas, drawn = flatten(files.pycortex, grid)
    if not canvas.weights.nnz:
        raise InputError(f"No voxel of {files.mask} meets the cortex under the transform. {ADVICE}")
    return Anatomy(grid, canvas, labelled or drawn)


def read_volumes(files: AnatomyFiles) -> tuple[Grid, dict[str, IntArray]]:
    """The mask and any labels, after checking that they and the transform share one grid."""
    grid = read_mask(files.mask, files.order)
    if files.pycortex:
        reference = nibabel.load(path := files.pycortex[REFERENCE])
        # A transform's own mask is on the transform's grid, whatever its header says.
        grid.check_same(reference, path, ADVICE, placed=not files.mask_of_transform)
        grid = replace(grid, affine=reference.affine)
    return grid, read_regions(files.regions, files.region_names, grid) if files.regions else {}
