"""Train a mapping on each split of a protocol, and score it on the test side."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from lexicortex.arrays import Columns, FloatArray, Fold, Rows, column_blocks
from lexicortex.evaluation.bootstrap import block_errors, count_blocks
from lexicortex.evaluation.fits import Arrays
from lexicortex.evaluation.identification import segment_similarity
from lexicortex.evaluation.metrics import correlate, cosine, r_squared
from lexicortex.evaluation.protocols import Split
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.scaling import Scaled
from lexicortex.evaluation.selection import training_ev

log = logging.getLogger(__name__)

TARGETS_PER_BLOCK = 1024


class Predictor(Protocol):
    """A mapping. `lexicortex.models.delayed_ridge.DelayedRidge` describes the arguments."""

    def fit(self, X: Columns, Y: Columns, rows: Rows, folds: Sequence[Fold]) -> Self: ...

    def predict(self, X: Columns, rows: Rows) -> FloatArray: ...

    def learned(self) -> Mapping[str, NDArray[Any]]: ...


@dataclass(frozen=True)
class Task:
    """One subject and one feature set, to be mapped in either direction.

    Attributes
    ----------
    responses : Responses
    features : dict by story of arrays of shape (n_trs, n_dimensions)
    make_mapping : a function that returns a new, unfitted mapping
    standardize : whether inputs are z-scored, as targets always are, or only centred
    block : if not 0, the TRs in a block of `lexicortex.evaluation.bootstrap`
    segment : if not 0, the TRs in each stretch that a decoder is asked to identify
    """

    responses: Responses
    features: Mapping[str, FloatArray]
    make_mapping: Callable[[], Predictor]
    standardize: bool = True
    block: int = 0
    segment: int = 0

    def encode(self, split: Split) -> Arrays:
        """Predict voxels. Give ``predicted``, its scores, and ``ev`` and ``ceiling`` if known."""
        inputs = Scaled(self._features(split), split.train.index, self.standardize)
        targets = Scaled(self._brain(split), split.train.index, standardize=True)
        arrays = self._fit(inputs, targets, split)

        ev, test_story = training_ev(self.responses, split), split.runs[-1].story
        if self.responses.n_repeats[test_story] > 1:
            arrays["ceiling"] = self.responses.statistic(test_story, "ceiling")
            # Voxels are fitted alike whatever their EV, so here the test story's may stand in.
            ev = self.responses.statistic(test_story, "ev") if ev is None else ev
        return arrays if ev is None else {**arrays, "ev": ev}

    def decode(self, split: Split, ev_threshold: float | None = None) -> Arrays:
        """Predict the standardised features from all voxels, or from those above an EV.

        Give each dimension's ``r`` and ``r2``, each test row's ``cosine``, and the ``voxels`` used.
        Where the training side has no repeats to measure EV on, there is nothing to give.
        """
        trained = np.unique(split.train.runs[split.train.index])
        voxels = self.responses.valid(*(split.runs[run].story for run in trained))
        if ev_threshold is not None:
            if (ev := training_ev(self.responses, split)) is None:
                return {}
            voxels &= ev > ev_threshold
        if not voxels.any():
            log.info("No voxel is left to decode from.")
            return {"voxels": voxels}

        train = split.train.index
        inputs = Scaled(self._brain(split), train, self.standardize, columns=np.flatnonzero(voxels))
        targets = Scaled(self._features(split), train, standardize=True)
        arrays = self._fit(inputs, targets, split)
        observed, predicted = targets.only(split.test.index)[:, :], arrays.pop("predicted")
        if self.segment and len(observed) >= 2 * self.segment:
            arrays["similarity"] = segment_similarity(observed, predicted, self.segment)
        return {**arrays, "cosine": cosine(observed, predicted), "voxels": voxels}

    def observed(self, split: Split) -> Columns:
        """The test side's responses."""
        return Scaled(self._brain(split), split.train.index, True, rows=split.test.index)

    def _brain(self, split: Split) -> list[Columns]:
        return [self.responses.series(*run) for run in split.runs]

    def _features(self, split: Split) -> list[Columns]:
        return [self.features[run.story] for run in split.runs]

    def _fit(self, inputs: Scaled, targets: Scaled, split: Split) -> Arrays:
        log.info("Fitting %s to %d targets", inputs.shape, targets.shape[1])
        mapping = self.make_mapping()
        mapping.fit(inputs, targets.only(split.train.index), split.train, split.folds)
        predicted, observed = mapping.predict(inputs, split.test), targets.only(split.test.index)
        n_blocks = count_blocks(len(predicted), self.block) if self.block else 0
        blocks = column_blocks(observed.shape[1], TARGETS_PER_BLOCK)
        parts = [_score(observed[:, block], predicted[:, block], n_blocks) for block in blocks]
        scores = {name: np.hstack([part[name] for part in parts]) for name in parts[0]}
        return {**scores, **mapping.learned(), "predicted": predicted}


def _score(observed: FloatArray, predicted: FloatArray, n_blocks: int) -> Arrays:
    scores = {"r": correlate(observed, predicted), "r2": r_squared(observed, predicted)}
    if n_blocks:
        # Three digits are enough for an error, and these are most of a fit file.
        errors = np.clip(block_errors(observed, predicted, n_blocks), -6e4, 6e4).astype(np.float16)
        scores["r_errors"], scores["r2_errors"] = errors
    return scores
