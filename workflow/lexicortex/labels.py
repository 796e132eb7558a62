"""What the labels of a feature set mean."""

from typing import Any

MODEL_CONTROLS = ("untrained", "shifted")
"""These are made for each model, and named as in ``gpt2-untrained``."""
PARTITION_FITS = ("ie_rate", "hs_rate", "ie_hs_rate")
"""The banded fits that partition a model's variance. Each has word rate as a band."""
PARTS = {
    "word_rate": "Word rate",
    "unique_ie": "IE alone",
    "unique_hs": "HS alone",
    "shared": "Either",
}


def control_of(model: str) -> tuple[str, str]:
    """The model that a control is made from, if any, and the control's own name."""
    base, _, control = model.rpartition("-")
    return (base, control) if base and control in MODEL_CONTROLS else ("", model)


def is_control(model: str, representation: str) -> bool:
    return representation == "control" or bool(control_of(model)[0])


def partition(rate: Any, ie: Any, hs: Any, both: Any) -> dict[str, Any]:
    """Split the R² of the last of `PARTITION_FITS` into the `PARTS`, which sum to it."""
    return dict(zip(PARTS, (rate, both - hs, both - ie, ie + hs - both - rate), strict=True))
