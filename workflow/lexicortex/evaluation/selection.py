"""The explainable variance that chooses high-EV voxels, and the ceiling that they are held to."""

from collections.abc import Sequence

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, FloatArray, IntArray, column_blocks
from lexicortex.evaluation.metrics import correlate
from lexicortex.evaluation.reliability import explainable_variance
from lexicortex.evaluation.responses import Responses
from lexicortex.protocols.protocol import Split

type Stretch = tuple[str, IntArray, IntArray | None]
"""A story, some of its TRs, and its test block if those are to be cleaned without it."""


def training_ev(responses: Responses, split: Split) -> FloatArray | None:
    """Each voxel's EV over the training TRs of the stories that have repeats, if any have.

    It uses all repeats, so under ``repeat_split`` it sees the test side, as in the paper.
    """
    repeated = [
        (story, trs, split.tested(number))
        for number, (story, _) in enumerate(split.runs)
        if len(trs := split.train.within(number)) and responses.n_repeats[story] > 1
    ]
    return explainable_variance(split_half(responses, repeated)) if repeated else None


def split_half(responses: Responses, stretches: Sequence[Stretch]) -> FloatArray:
    """Each voxel's correlation between the odd and the even repeats, over some TRs."""
    story, trs, _ = stretches[0]
    if len(stretches) == 1 and len(trs) == responses.lengths[story]:
        return responses.statistic(story, "split_half")
    odd, even = (
        [(responses.series(story, part, tested), trs) for story, trs, tested in stretches]
        for part in ("odd", "even")
    )
    n_voxels, n_trs = responses.series(story).shape[1], sum(len(trs) for _, trs in odd)
    correlations = [
        correlate(*(np.vstack([own[:, block][trs] for own, trs in half]) for half in (odd, even)))
        for block in column_blocks(n_voxels, BLOCK_VALUES // 16 // n_trs)
    ]
    return np.concatenate(correlations).astype(np.float32)
