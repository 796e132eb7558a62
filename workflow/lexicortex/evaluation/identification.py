"""Tell from decoded features which stretch of the held-out stimulus was heard."""

import numpy as np

from lexicortex.arrays import FloatArray, unit_columns

TOP = (1, 5)
SHARES = ("rank_accuracy", *(f"top{k}" for k in TOP))


def segment_similarity(observed: FloatArray, predicted: FloatArray, length: int) -> FloatArray:
    """Correlate each segment's decoded features (rows) with each one's true features (columns)."""
    n_segments = len(observed) // length
    true, decoded = (
        unit_columns((own - own.mean(axis=0))[: n_segments * length].reshape(n_segments, -1).T)
        for own in (observed, predicted)
    )
    return decoded.T @ true


def ranks(similarity: FloatArray) -> FloatArray:
    """Where the true segment comes among the candidates, from 1. Ties share their places."""
    true = np.diag(similarity)[:, None]
    return (similarity > true).sum(axis=1) + ((similarity == true).sum(axis=1) + 1) / 2


def identification_scores(similarity: FloatArray) -> dict[str, FloatArray]:
    """For each segment: the share of the others that it beats, and whether it is in the top k."""
    rank = ranks(similarity)
    top = {f"top{k}": 1.0 * (rank <= k) for k in TOP}
    return {"rank_accuracy": 1 - (rank - 1) / (len(rank) - 1), **top}
