"""A model's stored features, at the TRs of any run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import h5py
import numpy as np

from lexicortex.arrays import FloatArray
from lexicortex.datasets.run import Run
from lexicortex.errors import InputError
from lexicortex.features.feature_set import FeatureSet
from lexicortex.features.series import has_series, read_series
from lexicortex.features.stored import StoryFeatures, layer_columns, stored_layers
from lexicortex.storage.hdf5 import open_stored


@dataclass(frozen=True)
class Extracted(FeatureSet):
    """A features file, and whether to take the ``best``, ``mean`` or ``stack`` of its layers."""

    file: Path
    combine: str = "stack"
    layer: int | None = None

    def at(self, run: Run, n_trs: int) -> FloatArray:
        with open_stored(self.file, "features") as file:
            story = file[run.story]
            if has_series(story):
                values = read_series(story, layer_columns(story, self.layer)).at(run.timing, n_trs)
            else:
                # A file that does not say where its rows start was checked against this run's.
                first = -float(run.timing.in_trs(story["start"][()])) if "start" in story else 0
                own = StoryFeatures.read(story, self.layer)
                if first < 0:
                    own, first = self._from_earlier(own, story, first)
                values = own.over(n_trs, first)
            values = values.astype(np.float32)
            if self.combine == "mean":
                return values.reshape(n_trs, len(stored_layers(story)), -1).mean(axis=1)
            return values

    def layers(self) -> Mapping[int | None, Self]:
        layers = self._shape()[0] if self.combine == "best" else []
        return {n: replace(self, layer=n) for n in layers} if len(layers) > 1 else {None: self}

    def origin(self) -> tuple[str, ...]:
        with open_stored(self.file, "features") as file:
            return file.attrs["model"], file.attrs["revision"]

    def width(self) -> int:
        layers, width = self._shape()
        return width if self.combine == "stack" else width // len(layers)

    def _from_earlier(
        self, own: StoryFeatures, story: h5py.Group, first: float
    ) -> tuple[StoryFeatures, float]:
        if "earlier" not in story:
            raise InputError(f"{self.file} starts after one of the runs does. Extract it again.")
        silence = np.tile(own.silence, (math.ceil(-first), 1))
        values = np.vstack([silence, story["earlier"][:], own.values])
        return replace(own, values=values), first + len(values) - len(own.values)

    def _shape(self) -> tuple[list[int], int]:
        with open_stored(self.file, "features") as file:
            story = next(iter(file.values()))
            return stored_layers(story), len(story["silence"])
