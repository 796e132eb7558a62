"""The parts of the variance that word rate, a model's IE and its HS explain."""

from typing import Any

PARTITION_FITS = ("ie_rate", "hs_rate", "ie_hs_rate")
"""The joint fits that partition a model's variance. Each has word rate as a band."""
PARTS = {
    "word_rate": "Word rate",
    "unique_ie": "IE alone",
    "unique_hs": "HS alone",
    "shared": "Either",
}


def partition(rate: Any, ie: Any, hs: Any, both: Any) -> dict[str, Any]:
    """Split the R² of the last of `PARTITION_FITS` into the `PARTS`, which sum to it."""
    return dict(zip(PARTS, (rate, both - hs, both - ie, ie + hs - both - rate), strict=True))
