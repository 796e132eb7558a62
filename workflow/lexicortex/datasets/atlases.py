"""Average a volume or a surface into the parcels of a label atlas."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import nibabel
import numpy as np
from nibabel.filebasedimages import ImageFileError

from lexicortex.arrays import BLOCK_VALUES, FloatArray, IntArray, column_blocks, varies
from lexicortex.datasets.grid import Grid, grid_of, read_volume, whole_labels
from lexicortex.datasets.images import ImageSeries
from lexicortex.errors import InputError

MNI_CODE = 4
SAME_SPACE = "Set dataset.atlas to one in the space and at the resolution of these scans."


@dataclass(frozen=True)
class Atlas:
    """Its parcels are in order of label, and those of a left hemisphere's file come first.

    Attributes
    ----------
    parcels : for each column of a series, the place of its parcel, or -1
    labels, names, sides : of each parcel. Its side is ``L`` or ``R`` if each has a file.
    sizes : the columns of each file
    """

    parcels: IntArray
    labels: Sequence[int]
    names: Sequence[str]
    sides: Sequence[str]
    sizes: Sequence[int]

    def named(self, names: Sequence[str] = ()) -> list[str]:
        """Its own names or others, with the side before any that both hemispheres have."""
        n_uses = Counter(names := names or self.names)
        both = zip(names, self.sides, strict=True)
        return [f"{side} {name}".strip() if n_uses[name] > 1 else name for name, side in both]


class ParcelSeries:
    """The mean of each parcel's voxels, other than those that have NaN or are constant."""

    dtype = np.dtype(np.float64)

    def __init__(self, series: ImageSeries, atlas: Atlas) -> None:
        self._series, self._atlas = series, atlas
        self.shape = (series.shape[0], len(atlas.labels))

    def __getitem__(self, key: Any) -> FloatArray:
        return self._means[key]

    @cached_property
    def _means(self) -> FloatArray:
        from scipy.sparse import csr_array  # slow to import

        (n_trs, n_voxels), n_parcels = self._series.shape, self.shape[1]
        sums, sizes = np.zeros((n_parcels, n_trs)), np.zeros(n_parcels)
        for block in column_blocks(n_voxels, BLOCK_VALUES // n_trs):
            values, parcels = np.asarray(self._series[:, block]), self._atlas.parcels[block]
            used = np.flatnonzero(varies(values) & (parcels >= 0))
            members = csr_array(
                (np.ones(len(used)), (parcels[used], used)), (n_parcels, len(parcels))
            )
            sums += members @ values.T
            sizes += members.sum(axis=1)
        return sums.T / np.where(sizes > 0, sizes, np.nan)


def open_parcels(
    scans: Sequence[str], atlases: Sequence[str], mask: Grid | None
) -> tuple[ImageSeries, Atlas]:
    """A run's image or its two hemispheres, and where its columns lie in as many atlas files."""
    image, kinds = nibabel.load(scans[0]), {kind_of(path) for path in atlases}
    if kinds != {kind_of(scans[0])} or len(atlases) != len(scans):
        raise InputError(
            f"{' and '.join(atlases)} cannot divide {' and '.join(scans)}. A volume needs a NIfTI "
            "atlas, CIFTI a .dlabel.nii, and each GIFTI file a .label.gii or .annot."
        )
    if kinds == {"volume"}:
        volume, present = _volume_labels(atlases[0], scans[0], image)
        grid = mask or grid_of(image, volume > 0, "nilearn")
        series = ImageSeries(scans, grid)
        parts = [(volume[tuple(grid.voxels.T)], {label: str(label) for label in present})]
    else:
        series = ImageSeries(scans, None)
        read = _cifti_labels if kinds == {"cifti"} else _surface_labels
        parts = [read(*pair) for pair in zip(atlases, scans, strict=True)]
    if not any((labels > 0).any() for labels, _ in parts):
        raise InputError(f"No label of {atlases[0]} lies within {scans[0]}. {SAME_SPACE}")
    return series, _joined(parts)


def read_atlas(paths: Sequence[str]) -> Atlas:
    """In its own order of vertices, or that of ``volume[volume > 0]``."""
    try:
        if (kind := kind_of(paths[0])) == "volume":
            labels = whole_labels(read_volume(paths[0])[1], paths[0])
            parts = [(labels[labels > 0], _in_use(labels, {}))]
        elif kind == "cifti":
            parts = [_cifti_labels(paths[0], paths[0])]
        else:
            parts = [_surface_labels(path, None) for path in paths]
        return _joined(parts)
    except InputError:
        raise
    except (OSError, ValueError, TypeError, AttributeError, ImageFileError, ExpatError) as error:
        raise InputError(f"{paths[0]} is no atlas of labels that can be read. {error}") from error


def _joined(parts: Sequence[tuple[IntArray, dict[int, str]]]) -> Atlas:
    parcels, found = [], list[tuple[int, str, str]]()
    for side, (labels, names) in zip("LR" if len(parts) > 1 else [""], parts, strict=True):
        parcels.append(np.where(labels > 0, len(found) + np.searchsorted([*names], labels), -1))
        found += [(label, name, side) for label, name in names.items()]
    numbers, called, sides = zip(*found, strict=True)
    return Atlas(np.concatenate(parcels), numbers, called, sides, [*map(len, parcels)])


def kind_of(path: str) -> str:
    if (name := path.lower()).endswith((".gii", ".annot")):
        return "surface"
    if name.endswith((".dlabel.nii", ".dtseries.nii")):
        return "cifti"
    return "volume" if name.endswith((".nii", ".nii.gz")) and ".ptseries." not in name else path


def _volume_labels(path: str, scan: str, image: Any) -> tuple[IntArray, list[int]]:
    """On the scan's grid. Another grid is safe to resample only if both are in a standard space."""
    atlas, values = read_volume(path)
    labels = whole_labels(values, path)
    present = np.unique(labels[labels > 0]).tolist()
    if atlas.shape == image.shape[:3] and np.allclose(atlas.affine, image.affine, atol=0.01):
        return labels, present
    for own, name in ((atlas, path), (image, scan)):
        if own.header["sform_code"] != MNI_CODE and "mni" not in Path(name).name.lower():
            raise InputError(
                f"{path} and {scan} lie on different grids, and neither the header nor the name of "
                f"{Path(name).name} says that it is in MNI space. {SAME_SPACE}"
            )
    from nibabel.processing import resample_from_to  # brings scipy

    whole = nibabel.Nifti1Image(labels.astype(np.int32), atlas.affine)
    return np.asarray(resample_from_to(whole, (image.shape[:3], image.affine), 0).dataobj), present


def _surface_labels(path: str, scan: str | None) -> tuple[IntArray, dict[int, str]]:
    if path.lower().endswith(".annot"):
        values, _, listed = nibabel.freesurfer.read_annot(path)
        names = {label: name.decode() for label, name in enumerate(listed)}
    else:
        atlas = nibabel.load(path)
        values, names = np.ravel(atlas.agg_data()), atlas.labeltable.get_labels_as_dict()
    if scan and len(values) != (n_vertices := ImageSeries([scan], None).shape[1]):
        raise InputError(
            f"{path} has {len(values):,} vertices, but {scan} has {n_vertices:,}. {SAME_SPACE}"
        )
    return (labels := whole_labels(values, path)), _in_use(labels, names)


def _cifti_labels(path: str, scan: str) -> tuple[IntArray, dict[int, str]]:
    """An atlas may leave out the subcortex, or take in the medial wall, so places are matched."""
    atlas, theirs = nibabel.load(path), nibabel.load(scan).header.get_axis(1)
    maps, ours = (atlas.header.get_axis(axis) for axis in (0, 1))
    if not isinstance(maps, nibabel.cifti2.LabelAxis) or len(maps) != 1:
        raise InputError(f"{path} has {len(maps)} maps. Expected one, of labels.")
    meshes = [n != theirs.nvertices.get(name, n) for name, n in ours.nvertices.items()]
    has_voxels = ours.affine is not None and theirs.affine is not None
    if any(meshes) or (has_voxels and not np.allclose(ours.affine, theirs.affine, atol=0.01)):
        raise InputError(f"{path} has other vertices or voxels than {scan}. {SAME_SPACE}")

    def places(axis: Any) -> list[tuple[Any, ...]]:
        structures = np.where(axis.surface_mask, axis.name, "")
        return list(zip(structures, axis.vertex, *axis.voxel.T, strict=True))

    labels = whole_labels(atlas.get_fdata()[0], path)
    by_place = dict(zip(places(ours), labels, strict=True))
    names = {label: name for label, (name, _) in maps.label[0].items()}
    return np.array([by_place.get(place, 0) for place in places(theirs)]), _in_use(labels, names)


def _in_use(labels: IntArray, names: Mapping[int, str]) -> dict[int, str]:
    return {n: names.get(n) or str(n) for n in np.unique(labels[labels > 0]).tolist()}
