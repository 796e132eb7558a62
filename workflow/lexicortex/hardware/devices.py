"""Where the ridge solver's arrays lie: in NumPy, or in torch on a GPU."""

import os
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from lexicortex.arrays import FloatArray


@dataclass(frozen=True)
class Device:
    """NumPy if it has no name, and otherwise the torch device of that name."""

    name: str | None = None

    @property
    def xp(self) -> ModuleType:
        """The library. The solver calls only functions that are alike in both."""
        if self.name is None:
            return np
        import torch  # slow to import, and a job on a CPU does without

        return torch

    def put(self, array: Any) -> Any:
        return array if self.name is None else self.xp.asarray(np.array(array), device=self.name)

    def get(self, array: Any) -> FloatArray:
        return array if self.name is None else array.cpu().numpy()

    def eigh(self, gram: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The eigenvalues and eigenvectors of a symmetric matrix, which may be overwritten."""
        if self.name is not None:
            values, vectors = self.xp.linalg.eigh(self.put(gram))
            return self.get(values), self.get(vectors)
        from scipy.linalg import eigh  # slow to import, and planning a run does without

        # LAPACK works in place only in Fortran order, and a symmetric matrix is its own transpose.
        return eigh(gram.T, overwrite_a=True, check_finite=False, driver="evd")


NUMPY = Device()


def has_nvidia_driver() -> bool:
    """Whether there may be a CUDA GPU to use. This takes no time, unlike importing torch."""
    return Path("/dev/nvidiactl").exists() and os.environ.get("CUDA_VISIBLE_DEVICES") != ""


def cuda_if_any() -> Device:
    cuda = Device("cuda")
    return cuda if has_nvidia_driver() and cuda.xp.cuda.is_available() else NUMPY
