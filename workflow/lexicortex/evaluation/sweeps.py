"""A sweep over a model's layers as a result: each layer's score, overall and in each region."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lexicortex.arrays import IntArray
from lexicortex.evaluation.fits import Fit
from lexicortex.evaluation.regions import Regions
from lexicortex.evaluation.scores import best_layers

OVERALL = "all"


def layer_scores(fits: Sequence[Fit], depth: int, regions: Mapping[str, IntArray]) -> pd.DataFrame:
    """For one cell's seeds, a row for each region and layer.

    ``best_share`` is the share of the region's voxels whose `best_layers` it is.
    """
    splits = [own for fit in fits for own in fit.splits]
    layers, best = splits[0]["layers"], best_layers(fits)
    within = Regions(regions, len(best))
    r = np.mean([within.means(own["layer_voxel_r"]) for own in splits], axis=0)
    shares = within.means(best == layers[:, None], ~np.isnan(best))
    names = [OVERALL, *(f"{name} (region)" if name == OVERALL else name for name in regions)]
    keys = ("subject", "model", "representation", "mapping", "protocol")
    return pd.DataFrame(
        {key: fits[0].labels[key] for key in keys}
        | {
            "region": np.repeat(names, len(layers)),
            "layer": np.tile(layers, len(names)),
            "depth": np.tile(layers / depth, len(names)),
            "r": r.T.ravel(),
            "best_share": shares.T.ravel(),
            "simulated": fits[0].simulated,
        }
    )
