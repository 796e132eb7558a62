"""Mappings between features and responses: arrays in, arrays out."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexicortex.models.ridge_cv import RidgeCV

__all__ = ["RidgeCV"]


def __getattr__(name: str) -> Any:
    """Import scikit-learn only when asked: that takes longer than a whole small fit."""
    if name != "RidgeCV":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lexicortex.models.ridge_cv import RidgeCV

    return RidgeCV
