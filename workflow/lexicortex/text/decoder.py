"""One subject's text decoder: training it, storing it, and running it on a scan."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from lexicortex.arrays import FloatArray, varies
from lexicortex.errors import InputError
from lexicortex.features.checkpoints import pinned_checkpoint
from lexicortex.features.language_model import LanguageModel
from lexicortex.stimulus.timing import Timing
from lexicortex.storage.hdf5 import create_stored, open_stored, read_arrays, write_arrays
from lexicortex.text.evidence import Evidence
from lexicortex.text.reading import BeamReading
from lexicortex.text.search import Reading, Search, search
from lexicortex.text.vocabulary import Vocabulary

FEWEST_TRS, MOST_HOURS = 20, 6


@dataclass(frozen=True)
class Source:
    """The states that a decoder was trained on, and the scans that it reads."""

    model: str
    revision: str
    dtype: str
    layers: Sequence[int]
    context: int
    resampling: str
    tr: float
    n_voxels: int
    simulated: bool


@dataclass(frozen=True)
class TextDecoder:
    """``mirror`` is where its language model may be found, other than on the Hub."""

    source: Source
    evidence: Evidence
    vocabulary: Vocabulary
    mirror: str | None = None

    def write(self, path: str | Path) -> None:
        with create_stored(path, "text_decoder") as file:
            file.attrs["source"] = json.dumps(asdict(self.source))
            write_arrays(file.create_group("evidence"), _arrays(self.evidence))
            words = (own := _arrays(self.vocabulary)).pop("words")
            write_arrays(file.create_group("vocabulary"), own)
            file["words"] = list(words)

    @classmethod
    def read(cls, path: str | Path, mirror: str | None = None) -> Self:
        with open_stored(path, "text_decoder") as file:
            words = list(file["words"].asstr())
            evidence, vocabulary = (read_arrays(file[name]) for name in ("evidence", "vocabulary"))
            source = Source(**json.loads(file.attrs["source"]))
        return cls(source, Evidence(**evidence), Vocabulary(words, **vocabulary), mirror)

    @cached_property
    def model(self) -> LanguageModel:
        own = self.source
        found = pinned_checkpoint(own.model, own.revision, mirror=self.mirror)
        return LanguageModel(found.folder, own.dtype)

    def reading(self) -> BeamReading:
        return BeamReading(self.model, self.vocabulary, self.source.layers, self.source.context)

    def decode(
        self,
        scan: FloatArray,
        settings: Search = Search(),  # noqa: B008
        *,
        start: float = 0,
        times: FloatArray | None = None,
        reading: Reading | None = None,
    ) -> pd.DataFrame:
        """Each decoded ``word``, with its ``onset`` in seconds: the middle of its predicted time.

        Parameters
        ----------
        scan : cleaned responses, in the shape (n_trs, n_voxels)
        start : the second at which its first row begins
        times : those of the true words, in place of predicted ones
        """
        self._check(scan)
        own, timing, evidence = self.source, Timing(self.source.tr, start), self.evidence
        at = evidence.word_positions(scan) if times is None else np.sort(timing.in_trs(times))
        at = at[(at >= 0) & (at < len(scan))]
        residual = evidence.residual(scan, at, own.resampling)
        footprints = (evidence.footprint(position, len(scan), own.resampling) for position in at)
        shown = tqdm(footprints, "Decoding", len(at), unit="word", delay=2, disable=None)
        # NumPy's threads would spin against torch's between its small products.
        with threadpool_limits(1, "blas"):
            text = search(
                settings, reading or self.reading(), evidence, self.vocabulary, residual, shown
            )
        words = [self.vocabulary.words[word] for word in text]
        return pd.DataFrame({"word": words, "onset": np.round(start + own.tr * at, 3)})

    def _check(self, scan: FloatArray) -> None:
        n_trs, n_voxels = scan.shape
        if n_voxels != self.source.n_voxels:
            raise InputError(
                f"The scan has {n_trs:,} TRs of {n_voxels:,} voxels, and the decoder was trained "
                f"on {self.source.n_voxels:,}. Give the same subject's scan, in the same space."
            )
        if not FEWEST_TRS <= n_trs <= MOST_HOURS * 3600 / self.source.tr:
            raise InputError(
                f"The scan has {n_trs:,} TRs. Expected from {FEWEST_TRS} TRs to {MOST_HOURS} hours."
            )
        if (share := varies(scan[:, self.evidence.voxels]).mean()) < 0.9:
            raise InputError(
                f"{1 - share:.0%} of the voxels that the decoder reads are constant or have NaN in "
                "this scan. Check its mask."
            )


def _arrays(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}
