"""Which columns of different subjects are the same place, and which make up each region.

Planning imports this, so what reads files is imported only when it is called.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexicortex.arrays import IntArray
from lexicortex.evaluation.responses import Responses


def read_target_names(path: Path) -> list[str]:
    from lexicortex.storage.tsv import read_tsv

    return list(read_tsv(path, ["name"]).name)


def named_columns(names: Sequence[str]) -> dict[str, IntArray]:
    """The columns of each name, or none if there are more names than a table of regions takes."""
    from lexicortex.anatomy.labels import MAX_REGIONS

    columns = defaultdict(list)
    for column, name in enumerate(names):
        columns[name].append(column)
    return {name: np.array(own) for name, own in columns.items() if len(columns) <= MAX_REGIONS}


class TargetFiles(NamedTuple):
    """One subject's table of the columns' names, and its anatomy, if it has them."""

    names: Path | None = None
    anatomy: Path | None = None

    def regions(self) -> dict[str, IntArray]:
        from lexicortex.anatomy.stored import read_regions

        if self.names:
            return named_columns(read_target_names(self.names))
        return read_regions(self.anatomy) if self.anatomy else {}


@dataclass(frozen=True)
class Targets:
    """The files that describe each subject's columns, by subject.

    Attributes
    ----------
    may_correspond : not so for published voxels or components, which are each subject's own
    is_standard : whether the config or the files' names put all subjects in one space
    """

    responses: Mapping[str, Path]
    names: Mapping[str, Path] = field(default_factory=dict)
    anatomy: Mapping[str, Path] = field(default_factory=dict)
    may_correspond: bool = True
    is_standard: bool = False

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {subject: read_target_names(path) for subject, path in self.names.items()}

    def regions(self, subject: str) -> dict[str, IntArray]:
        return TargetFiles(self.names.get(subject), self.anatomy.get(subject)).regions()

    def of(self, subject: str) -> TargetFiles:
        found = (own.get(subject) for own in (self.names, self.anatomy))
        return TargetFiles(*(path.absolute() if path and path.exists() else None for path in found))

    def places(self) -> dict[str, IntArray]:
        """Each column's number among all subjects' columns, or nothing if none correspond."""
        from lexicortex.anatomy.stored import read_places

        if not self.may_correspond:
            return {}
        if self.names:
            numbers: dict[tuple[str, int], int] = {}
            return {s: np.array([*_numbered(own, numbers)]) for s, own in self._names.items()}
        if self.anatomy.keys() == self.responses.keys():
            read = {path: read_places(path, self.is_standard) for path in {*self.anatomy.values()}}
            spaces = {space for space, _ in read.values()}
            if len(spaces) > 1 or None in spaces:
                return {}
            every = np.unique(np.concatenate([own for _, own in read.values()]))
            return {s: np.searchsorted(every, read[path][1]) for s, path in self.anatomy.items()}
        opened = map(Responses, self.responses.values())
        widths = {own.series(own.test_story).shape[1] for own in opened}
        return dict.fromkeys(self.responses, np.arange(*widths)) if len(widths) == 1 else {}


def _numbered(names: Sequence[str], numbers: dict[tuple[str, int], int]) -> list[int]:
    """The second column of a name is the second of that name in any other subject."""
    seen, own = Counter[str](), []
    for name in names:
        seen[name] += 1
        own.append(numbers.setdefault((name, seen[name]), len(numbers)))
    return own
