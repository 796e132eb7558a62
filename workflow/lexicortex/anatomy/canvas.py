"""A picture of a brain that any values of its voxels can be painted on."""

from dataclasses import dataclass, field
from typing import Self

import h5py
import numpy as np
from scipy.sparse import csr_array

from lexicortex.arrays import FloatArray

SULCUS_GREY, GYRUS_GREY = 0.55, 0.72


@dataclass(frozen=True)
class Canvas:
    """A flatmap, or a sheet of views or slices. The left of the picture is the subject's left.

    Attributes
    ----------
    weights : sparse array of shape (n_pixels, n_voxels)
        Each voxel's share in each pixel, with pixels in reading order.
    background : array of shape (height, width)
        Grey levels from 0 to 1, and NaN outside the brain.
    aspect : a pixel's height over its width
    outlines : array of shape (n_points, 2)
        The x and y of lines to draw on top, with NaN between lines.
    captions : the text, x and y of each region's name
    """

    weights: csr_array
    background: FloatArray
    aspect: float = 1
    outlines: FloatArray = field(default_factory=lambda: np.empty((0, 2)))
    captions: list[tuple[str, float, float]] = field(default_factory=list)

    def paint(self, values: FloatArray) -> FloatArray:
        """Each pixel's weighted mean over those of its voxels that are not NaN."""
        known = ~np.isnan(values)
        shares = self.weights @ known.astype(np.float32)
        image = self.weights @ np.where(known, values, 0) / np.where(shares > 0, shares, np.nan)
        return image.reshape(self.background.shape)

    def write(self, group: h5py.Group) -> None:
        weights = self.weights
        arrays = {"shares": weights.data, "voxels": weights.indices, "starts": weights.indptr}
        for name, array in (arrays | {"background": self.background}).items():
            group.create_dataset(name, data=array, compression="gzip", compression_opts=1)
        group["outlines"] = self.outlines
        group["captions"] = np.array([text for text, *_ in self.captions], h5py.string_dtype())
        group["caption_positions"] = [position for _, *position in self.captions]
        group.attrs.update(aspect=self.aspect, n_voxels=weights.shape[1])

    @classmethod
    def read(cls, group: h5py.Group) -> Self:
        background = group["background"][:]
        parts = tuple(group[name][:] for name in ("shares", "voxels", "starts"))
        captions = zip(group["captions"].asstr()[:], group["caption_positions"][:], strict=True)
        return cls(
            csr_array(parts, shape=(background.size, group.attrs["n_voxels"])),
            background,
            float(group.attrs["aspect"]),
            group["outlines"][:],
            [(text, x, y) for text, (x, y) in captions],
        )
