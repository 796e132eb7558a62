"""The typed config of a study."""

from lexicortex.settings.parsing import parse_settings
from lexicortex.settings.study import StudySettings

__all__ = ["StudySettings", "parse_settings"]
