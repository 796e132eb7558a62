"""Language models against fMRI. `Study` checks, plans, runs and reads a whole study."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexicortex.study import Study

    __version__: str

__all__ = ["Study", "__version__"]


def __getattr__(name: str) -> Any:
    """Every job imports this package, and needs neither of these."""
    if name == "Study":
        from lexicortex.study import Study

        return Study
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
