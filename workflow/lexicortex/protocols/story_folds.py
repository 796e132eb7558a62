"""Every story held out in turn."""

from collections.abc import Mapping
from dataclasses import dataclass

from lexicortex.protocols.heldout_story import HeldOutStory
from lexicortex.protocols.protocol import HeldOut, Split


@dataclass(frozen=True, kw_only=True)
class StoryFolds(HeldOut):
    """Test on each of a subject's ``n_stories``, after training on all the others."""

    name = "story_folds"
    label = "each story in turn"
    spans_stories = tests_every_story = True

    n_stories: int = 2

    def split(self, lengths: Mapping[str, int]) -> list[Split]:
        common = {"validation": self.validation, "gap": self.gap, "folds": self.folds}
        each = (HeldOutStory(test_story=story, **common) for story in sorted(lengths))  # type: ignore[arg-type]
        return [split for own in each for split in own.split(lengths)]

    @property
    def n_splits(self) -> int:
        return self.n_stories

    @classmethod
    def dependence(cls, n_splits: int) -> float:
        """Each story trains the other splits, so a chance likeness of two counts twice."""
        return 2
