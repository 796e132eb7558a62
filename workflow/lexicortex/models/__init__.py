"""Mappings between features and responses: arrays in, arrays out."""

from lexicortex.models.ridge import RidgeCV

__all__ = ["RidgeCV"]
