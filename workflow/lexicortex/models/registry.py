"""Every mapping, by its name. A test between two takes the later from the earlier."""

from pkgutil import resolve_name

from lexicortex.models.mapping import BaseMapping

ENTRIES = (
    "lexicortex.models.delayed_ridge:DelayedRidge",
    "lexicortex.models.banded_ridge:BandedRidge",
    "lexicortex.models.bilstm:BiLSTM",
)
MAPPINGS: dict[str, type[BaseMapping]] = {own.name: own for own in map(resolve_name, ENTRIES)}
JOINT = next(name for name, own in MAPPINGS.items() if own.joint_form_of)
"""The mapping that fits several feature sets at once."""


def family(name: str) -> str:
    """The mapping among whose scores those of this one stand."""
    return MAPPINGS[name].joint_form_of or name
