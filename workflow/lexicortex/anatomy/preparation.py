"""From a subject's mask, surfaces and labels to one anatomy."""

from dataclasses import replace

import nibabel

from lexicortex.anatomy.flatmap import flatten
from lexicortex.anatomy.grid import read_mask
from lexicortex.anatomy.labels import read_regions
from lexicortex.anatomy.slices import slice_canvas
from lexicortex.anatomy.stored import Anatomy
from lexicortex.datasets.anatomy_files import REFERENCE, AnatomyFiles
from lexicortex.errors import InputError


def prepare_anatomy(files: AnatomyFiles) -> Anatomy:
    """Make a flatmap where there are surfaces, and otherwise slices."""
    grid = read_mask(files.mask, files.order)
    if files.pycortex:
        reference = nibabel.load(path := files.pycortex[REFERENCE])
        advice = "Choose the dataset.anatomy.transform that was made for these scans."
        # A transform's own mask is on the transform's grid, whatever its header says.
        grid.check_same(reference, path, advice, placed=not files.mask_of_transform)
        grid = replace(grid, affine=reference.affine)
    labelled = read_regions(files.regions, files.region_names, grid) if files.regions else {}
    if not files.pycortex:
        return Anatomy(grid, slice_canvas(grid), labelled)
    canvas, drawn = flatten(files.pycortex, grid)
    if not canvas.weights.nnz:
        raise InputError(f"No voxel of {files.mask} meets the cortex under the transform. {advice}")
    return Anatomy(grid, canvas, labelled or drawn)
