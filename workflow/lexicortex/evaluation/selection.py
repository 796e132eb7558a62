"""The explainable variance that chooses high-EV voxels, under each protocol."""

import numpy as np

from lexicortex.arrays import BLOCK_VALUES, FloatArray, column_blocks
from lexicortex.evaluation.metrics import correlate
from lexicortex.evaluation.protocols import Split
from lexicortex.evaluation.reliability import explainable_variance
from lexicortex.evaluation.responses import Responses


def training_ev(responses: Responses, split: Split) -> FloatArray | None:
    """Each voxel's EV over the training TRs of the stories that have repeats, if any have.

    It uses all repeats, so under ``repeat_split`` it sees the test side, as in the paper.
    """
    runs = split.train.runs
    repeated = {}
    for number, (story, _) in enumerate(split.runs):
        trs = np.flatnonzero(np.isin(np.flatnonzero(runs == number), split.train.index))
        if len(trs) and responses.n_repeats[story] > 1:
            repeated[story] = trs
    if not repeated:
        return None
    story, trs = next(iter(repeated.items()))
    if len(repeated) == 1 and len(trs) == responses.lengths[story]:
        return responses.statistic(story, "ev")

    def half(part: str, block: slice) -> FloatArray:
        return np.vstack([responses.series(s, part)[:, block][trs] for s, trs in repeated.items()])

    n_voxels, n_trs = responses.series(story).shape[1], sum(map(len, repeated.values()))
    blocks = column_blocks(n_voxels, BLOCK_VALUES // 16 // n_trs)
    split_half = [correlate(half("odd", block), half("even", block)) for block in blocks]
    return explainable_variance(np.concatenate(split_half)).astype(np.float32)
