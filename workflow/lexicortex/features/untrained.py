"""A model's features from weights as they were drawn before its training."""

from lexicortex.features.feature_set import ModelControl


class Untrained(ModelControl):
    name = "untrained"
    random_weights = True
