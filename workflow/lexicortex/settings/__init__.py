"""The typed config of a study."""

from lexicortex.settings.parsing import parse_study
from lexicortex.settings.study import Study

__all__ = ["Study", "parse_study"]
