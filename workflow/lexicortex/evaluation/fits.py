"""Fit files: the scores, splits and learned settings of one cell of a study."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from lexicortex.features.feature_set import FeatureLabels
from lexicortex.storage.hdf5 import open_stored, read_arrays

LABELS = ("subject", "model", "representation", "mapping", "direction", "protocol", "voxels")
ROLES = ("role", "control", "control_of")
FIT_FILE = (
    "fits/{mapping}/{subject}/{model}/{representation}/{direction}-{protocol}-{voxels}{seed}.h5"
)
MAPPING_FILE = FIT_FILE.replace("fits/", "mappings/")
type Arrays = dict[str, NDArray[Any]]


class FitLabels(NamedTuple):
    """Which cell of a study a fit belongs to."""

    subject: str
    features: FeatureLabels
    mapping: str
    protocol: str
    direction: str = "encoding"
    voxels: str = "all"

    @property
    def columns(self) -> dict[str, str]:
        """As in ``scores.tsv``."""
        own = self._asdict() | self.features._asdict() | {"role": self.features.role}
        return {key: own[key] for key in (*LABELS, *ROLES)}

    def wildcards(self, seed: int | None) -> dict[str, str]:
        """What fills `FIT_FILE`."""
        own = self.columns
        return {key: own[key] for key in LABELS} | {"seed": "" if seed is None else f"-seed{seed}"}


@dataclass(frozen=True)
class Fit:
    """A fit file's labels, and its arrays for each split, with those that all splits share."""

    labels: dict[str, str]
    simulated: bool
    splits: list[Arrays]
    stories: Sequence[str] = ()
    """That which each split is tested on."""


class _Scored:
    def __contains__(self, name: object) -> bool:
        others = "fold", "train", "runs", "alphas", "band_", "r_echoes", "layer_voxel"
        return not str(name).startswith(others)


SCORED = _Scored()
"""The arrays that mean scores need. Most of a small fit's are row numbers."""


def read_fit(path: str | Path, names: Container[str] | None = None) -> Fit:
    """With all its arrays, or with those among ``names``."""
    with open_stored(path, "fit") as file:
        shared, groups = read_arrays(file, names), [file[n] for n in file if n.startswith("split")]
        own = dict(file.attrs)
        own = unrecorded_roles(own["model"], own["representation"]) | own
        return Fit(
            {key: own[key] for key in (*LABELS, *ROLES)},
            bool(own["simulated"]),
            [read_arrays(group, names) | shared for group in groups],
            [str(group.attrs["stories"][-1]) for group in groups],
        )


def unrecorded_roles(model: str, representation: str) -> dict[str, str]:
    """The `ROLES` of a stored result that lacks them, whose release went by the name."""
    base, _, control = model.rpartition("-")
    if not (base and control in ("untrained", "shifted")):
        base, control = "", model if representation == "control" else ""
    return {"role": "control" if control else "model", "control": control, "control_of": base}
