"""One subject's encoding scores by region."""

from collections.abc import Sequence

import pandas as pd

from lexicortex.models.registry import MAPPINGS
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.reporting.names import feature_name
from lexicortex.reporting.table import SIMULATED, Table, number


def region_table(
    scores: pd.DataFrame,
    mapping: str,
    protocol: str,
    shown: Sequence[tuple[str, str]],
    are_parcels: bool = False,
) -> Table:
    """Show the r of some feature sets, with the best regions for the first of them on top.

    ``scores`` is from `lexicortex.evaluation.regions.region_scores`, and is kept as the data.
    """
    if scores.empty:
        caption = "There are no regions. Draw some in pycortex, or set dataset.anatomy.regions."
        too_many = "There are too many parcels to list. Study.voxel_scores gives each one's score."
        return Table(too_many if are_parcels else caption, ["Region"], [], scores)
    labels = scores[["mapping", "protocol", "voxels", "metric"]]
    own = scores[(labels == [mapping, protocol, "all", "r"]).all(axis=1)]
    r = own.pivot(index="region", columns=["model", "representation"], values="value")[list(shown)]
    sizes = own.groupby("region").n.max()
    is_sized = not are_parcels or bool(sizes.max() > 1)
    rows = [
        [region, *[f"{sizes[region]:,.0f}"] * is_sized, *(number(value, ".3f") for value in values)]
        for region, *values in r.sort_values(shown[0], ascending=False).itertuples()
    ]
    unit = "parcels" if are_parcels else "voxels"
    what = f"Mean r over the {unit} of each region" if is_sized else "r in each parcel"
    caption = (
        f"{what} of {own.subject.iloc[0]}. "
        f"Encoding with {MAPPINGS[mapping].label}, {PROTOCOLS[protocol].describe()}."
    )
    return Table(
        f"{SIMULATED} {caption}" if scores.simulated.any() else caption,
        [
            "Region",
            *[unit.capitalize()] * is_sized,
            *(feature_name(*features) for features in shown),
        ],
        [rows],
        scores,
    )
