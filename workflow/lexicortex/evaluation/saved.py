"""Read a saved mapping, and apply it to one run."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lexicortex.arrays import FloatArray, IntArray, Rows
from lexicortex.errors import InputError
from lexicortex.evaluation.scaling import Scaling
from lexicortex.models.mapping import Predictor
from lexicortex.models.registry import MAPPINGS
from lexicortex.storage.hdf5 import open_stored, read_arrays


@dataclass(frozen=True)
class SavedMapping:
    """The mapping of one split in a file. Its weights are read when they are first needed."""

    path: Path
    split: int = 0

    @classmethod
    def all_in(cls, path: str | Path) -> list[SavedMapping]:
        try:
            file = open_stored(path, "mapping")
        except OSError as error:
            raise InputError(f"{path} cannot be read as a saved mapping. {error}") from None
        with file:
            return [cls(Path(path), int(name.removeprefix("split"))) for name in file]

    @cached_property
    def facts(self) -> dict[str, Any]:
        """The attributes of the file and of the split, and the split's own arrays."""
        with open_stored(self.path, "mapping") as file:
            own = file[f"split{self.split}"]
            facts = {**file.attrs, **own.attrs, **read_arrays(own)}
        return facts | {key: json.loads(facts[key]) for key in ("recipe", "origins")}

    def scaling(self, side: str) -> Scaling:
        """Of the ``inputs`` or the ``targets``."""
        return Scaling(**self._read(side))

    def predictor(self) -> Predictor:
        return MAPPINGS[self.facts["fitted_as"]].from_state(self._read("mapping"))

    def predict(self, inputs: FloatArray, rows: IntArray | None = None) -> FloatArray:
        """From one run's cleaned inputs, the targets in their own units. One left out is NaN.

        Parameters
        ----------
        inputs : array of shape (n_trs, n_inputs). A decoder takes all voxels, and picks its own.
        rows : those to predict, if not all
        """
        rows = np.arange(len(inputs)) if rows is None else rows
        scaling, targets = self.scaling("inputs"), self.scaling("targets")
        chosen = self.facts.get("columns", np.ones(len(scaling.mean), bool))
        if inputs.shape[1:] != chosen.shape:
            raise InputError(f"{self.path} takes {len(chosen):,} columns, and not {inputs.shape}.")
        standardize = bool(self.facts["standardize"])
        test = rows if standardize else None
        scaled = scaling.apply(inputs[:, chosen].astype(np.float32), standardize, test)
        predicted = self.predictor().predict(scaled, Rows(rows, np.zeros(len(inputs), int)))
        return predicted * np.where(targets.spread > 0, targets.spread, np.nan) + targets.mean

    def _read(self, part: str) -> Mapping[str, Any]:
        with open_stored(self.path, "mapping") as file:
            return read_arrays(file[f"split{self.split}/{part}"])
