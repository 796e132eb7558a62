"""Values on a surface, saved in the format that the scans came in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import nibabel
import numpy as np
from nibabel import cifti2, gifti

from lexicortex.arrays import FloatArray
from lexicortex.storage.atomic import atomic_write

STRUCTURES = ("CortexLeft", "CortexRight")


@dataclass(frozen=True)
class Surface:
    """The vertices of each GIFTI file, or else an empty CIFTI file with the same places."""

    sizes: Sequence[int]
    template: bytes = b""

    @classmethod
    def of_cifti(cls, axis: Any) -> Self:
        empty = cifti2.Cifti2Image(
            np.zeros((1, len(axis)), np.float32), (cifti2.ScalarAxis([""]), axis)
        )
        return cls([len(axis)], empty.to_bytes())

    def save(self, values: FloatArray, stem: Path, description: str) -> list[Path]:
        values, images = values.astype(np.float32), dict[str, Any]()
        if self.template:
            axis = cifti2.Cifti2Image.from_bytes(self.template).header.get_axis(1)
            kind = "pscalar" if isinstance(axis, cifti2.ParcelsAxis) else "dscalar"
            images[f".{kind}.nii"] = image = cifti2.Cifti2Image(
                values[None], (cifti2.ScalarAxis([description]), axis)
            )
            image.nifti_header.set_intent(
                "ConnParcelScalr" if kind == "pscalar" else "ConnDenseScalar"
            )
        halves = np.split(values, np.cumsum(self.sizes)[:-1]) if not self.template else []
        for side, structure, half in zip("LR", STRUCTURES, halves, strict=False):
            array = gifti.GiftiDataArray(half, meta={"Name": description})
            # One file alone may be of either hemisphere.
            where = gifti.GiftiMetaData(
                {"AnatomicalStructurePrimary": structure} if halves[1:] else {}
            )
            images[f"{f'.{side}' * bool(halves[1:])}.func.gii"] = gifti.GiftiImage(
                darrays=[array], meta=where
            )
        paths = [Path(f"{stem}{suffix}") for suffix in images]
        for path, image in zip(paths, images.values(), strict=True):
            with atomic_write(path) as partial:
                nibabel.save(image, partial)
        return paths
