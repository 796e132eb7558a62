"""Train a mapping on each split of a protocol, and score it on the test side."""

import logging
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lexicortex.arrays import (
    BLOCK_VALUES,
    Columns,
    FloatArray,
    column_blocks,
    unit_columns,
)
from lexicortex.arrays.sharing import Shared
from lexicortex.evaluation.fits import Arrays
from lexicortex.evaluation.identification import segment_similarity
from lexicortex.evaluation.metrics import correlate, cosine, r_squared
from lexicortex.evaluation.reliability import explainable_variance, spearman_brown
from lexicortex.evaluation.responses import Responses
from lexicortex.evaluation.saving import Saved
from lexicortex.evaluation.scaling import Scaled
from lexicortex.evaluation.selection import split_half, training_ev
from lexicortex.models.mapping import BaseMapping
from lexicortex.protocols.protocol import Split
from lexicortex.statistics.bootstrap import cosine_errors, count_groups, score_errors
from lexicortex.statistics.echoes import echoes
from lexicortex.statistics.frequencies import Frequencies
from lexicortex.statistics.permutation import r_terms

log = logging.getLogger(__name__)

TARGETS_PER_BLOCK = 1024
LEAST_SPREAD = 0.1
"""A feature that all but stands still on the test side has no R², which would divide by that."""


@dataclass(frozen=True)
class Task:
    """One subject and one feature set, to be mapped in either direction.

    Attributes
    ----------
    responses : Responses
    features : dict by story of arrays of shape (n_trs, n_dimensions)
    make_mapping : a function that returns a new, unfitted mapping
    standardize : whether inputs are z-scored, as targets always are, or only centred
    block : if not 0, scores get errors, and those of identification take blocks of this many TRs
    segment : if not 0, the TRs in each stretch that a decoder is asked to identify
    tr : if not 0, r gets its ``echoes``, for the tests of a group
    kept : if given, where the work on the features stays, for subjects with the same rows
    saved : if given, where the latest fit leaves its mapping and its scaling
    """

    responses: Responses
    features: Mapping[str, FloatArray]
    make_mapping: Callable[[], BaseMapping]
    standardize: bool = True
    block: int = 0
    segment: int = 0
    tr: float = 0
    kept: dict[Hashable, Any] | None = None
    saved: Saved | None = None

    def encode(self, split: Split, *, with_terms: bool = False) -> Arrays:
        """Predict voxels. Give their scores, and ``ev`` and ``ceiling`` if known.

        ``with_terms`` adds the ``terms`` of r, if the test side gets statistics.
        """
        brain = self._brain(split)
        if len(split.train.runs) * brain[0].shape[1] <= BLOCK_VALUES:  # then it is cleaned once
            brain = [own[:, :] for own in brain]
        targets = Scaled(brain, split.train.index, standardize=True)
        predicted, arrays = self._fit(self._encoder_inputs(split), targets, split)
        if self.saved is not None:
            self.saved["inputs"] = self._inputs(self._features(split), split).scaling()._asdict()

        ev, (test_story, part) = training_ev(self.responses, split), split.runs[-1]
        if self.responses.n_repeats[test_story] > 1:
            arrays["ceiling"] = self.responses.statistic(test_story, "ceiling")
            if part == "mean":
                arrays |= self._apart_from_choice(split, targets, predicted, halve=ev is None)
            # Voxels are fitted alike whatever their EV, so here the test story's may stand in.
            ev = self.responses.statistic(test_story, "ev") if ev is None else ev
        observed = targets.only(split.test.index)
        arrays |= _scores(observed, predicted, self.frequencies(split), with_terms, tr=self.tr)
        return arrays if ev is None else {**arrays, "ev": ev}

    def decode(self, split: Split, ev_threshold: float | None = None) -> Arrays:
        """Predict the standardised features from all voxels, or from those above an EV.

        Give each dimension's ``r`` and ``r2``, each test row's ``cosine``, and the ``voxels`` used.
        Where the training side has no repeats to measure EV on, there is nothing to give.
        """
        voxels = self.responses.valid(*(run.story for run in split.runs))
        if ev_threshold is not None:
            if (ev := training_ev(self.responses, split)) is None:
                return {}
            voxels &= ev > ev_threshold
        if not voxels.any():
            log.info("No voxel is left to decode from.")
            return {"voxels": voxels}

        inputs = replace(self._inputs(self._brain(split), split), columns=np.flatnonzero(voxels))
        targets = Scaled(self._features(split), split.train.index, True, split.test.index)
        predicted, arrays = self._fit(inputs, targets, split)
        if self.saved is not None:
            self.saved.update({"inputs": inputs.scaling()._asdict(), "": {"columns": voxels}})
        observed, frequencies = targets.only(split.test.index)[:, :], self.frequencies(split)
        arrays |= _scores(observed, predicted, frequencies, tr=self.tr)
        arrays["r2"][observed.std(axis=0) < LEAST_SPREAD] = np.nan
        if self.segment and len(observed) >= 2 * self.segment:
            arrays["similarity"] = segment_similarity(observed, predicted, self.segment)
        if frequencies:
            arrays["cosine_errors"] = cosine_errors(observed, predicted, frequencies)
            arrays["n_blocks"] = np.array(len(observed) // self.block)
        return {**arrays, "cosine": cosine(observed, predicted), "voxels": voxels}

    def frequencies(self, split: Split, n_trs: int | None = None) -> Frequencies | None:
        """Those of the test side, or of a part of it, unless it gets no statistics."""
        story, n_trs = split.runs[-1].story, n_trs or len(split.test.index)
        if not (self.block and count_groups(n_trs)):
            return None
        is_whole = n_trs == self.responses.lengths[story]
        make = partial(Frequencies, n_trs, self.responses.drift(story) if is_whole else None)
        return self._once((story, n_trs), make)

    def _once[T](self, key: Hashable, make: Callable[[], T]) -> T:
        if self.kept is None:
            return make()
        return self.kept[key] if key in self.kept else self.kept.setdefault(key, make())

    def _encoder_inputs(self, split: Split) -> Columns:
        def make() -> Columns:
            inputs = self._inputs(self._features(split), split)
            return inputs if self.kept is None else Shared(inputs)

        return self._once((*split.runs, split.test.index.tobytes()), make)

    def _inputs(self, runs: Sequence[Columns], split: Split) -> Scaled:
        test = split.test.index if self.standardize else None
        return Scaled(runs, split.train.index, self.standardize, test)

    def _brain(self, split: Split) -> list[Columns]:
        return [self.responses.series(*run, split.tested(n)) for n, run in enumerate(split.runs)]

    def _features(self, split: Split) -> list[Columns]:
        return [
            self.responses.without_drift(story, self.features[story], split.tested(number))
            for number, (story, _) in enumerate(split.runs)
        ]

    def _fit(self, inputs: Columns, targets: Scaled, split: Split) -> tuple[FloatArray, Arrays]:
        """The prediction for the test side, and what was learned."""
        log.info("Fitting %s to %d targets", inputs.shape, targets.shape[1])
        mapping = self.make_mapping()
        mapping.fit(inputs, targets.only(split.train.index), split.train, split.folds)
        if self.saved is not None:
            self.saved.update(mapping={**mapping.state()}, targets=targets.scaling()._asdict())
        return mapping.predict(inputs, split.test), dict(mapping.learned())

    def _apart_from_choice(
        self, split: Split, targets: Scaled, predicted: FloatArray, *, halve: bool
    ) -> Arrays:
        """A ceiling from TRs that did not choose the voxels, since those overrate it.

        If only the test side can choose them, each half of it chooses for the other.
        """
        story, trs = split.runs[-1].story, split.test.within(len(split.runs) - 1)
        n_repeats = self.responses.n_repeats[story]
        if not halve:
            reliability = split_half(self.responses, [(story, trs, None)])
            return {"test_ceiling": spearman_brown(reliability, n_repeats)}
        halves = np.arange(len(trs) // 2 * 2).reshape(2, -1)
        both = np.array([split_half(self.responses, [(story, trs[own], None)]) for own in halves])
        frequencies = self.frequencies(split, halves.shape[1])
        scores = [
            _scores(targets.only(split.test.index[own]), predicted[own], frequencies)
            for own in halves
        ]
        return {
            "half_ev": explainable_variance(both[::-1]),
            "half_ceiling": spearman_brown(both, n_repeats),
            **{f"half_{name}": np.array([own[name] for own in scores]) for name in scores[0]},
        }


def _scores(
    observed: Columns,
    predicted: FloatArray,
    frequencies: Frequencies | None,
    with_terms: bool = False,
    tr: float = 0,
) -> Arrays:
    """``with_terms``, the terms of r overwrite ``predicted``, which is as large.

    With a ``tr``, r gets its echoes too.
    """
    parts = []
    for block in column_blocks(observed.shape[1], TARGETS_PER_BLOCK):
        pair = observed[:, block], predicted[:, block]
        parts.append({"r": correlate(*pair), "r2": r_squared(*pair)})
        if frequencies:
            # Three digits are enough for an error, and these are most of a fit file.
            errors = np.clip(score_errors(*pair, frequencies), -6e4, 6e4).astype(np.float16)
            parts[-1]["r_errors"], parts[-1]["r2_errors"] = errors
            y, p = (unit_columns(own).astype(np.float32) for own in pair)
            if tr:
                parts[-1]["echoes"] = echoes(y, p, tr)
            if with_terms:
                predicted[:, block] = r_terms(y, p, frequencies)
    scores = {name: np.hstack([part[name] for part in parts]) for name in parts[0]}
    return scores | {"terms": predicted} if frequencies and with_terms else scores
