"""Every protocol, by its name, from the least strict to the strictest."""

from pkgutil import resolve_name

from lexicortex.protocols.protocol import Protocol

ENTRIES = (
    "lexicortex.protocols.repeat_split:RepeatSplit",
    "lexicortex.protocols.heldout_time:HeldOutTime",
    "lexicortex.protocols.heldout_story:HeldOutStory",
    "lexicortex.protocols.story_folds:StoryFolds",
)
PROTOCOLS: dict[str, type[Protocol]] = {own.name: own for own in map(resolve_name, ENTRIES)}
DEFAULTS = ("heldout_story", "heldout_time")
"""A study that names none gets the first of these that its stories allow."""
HELD_OUT = [name for name in reversed(PROTOCOLS) if PROTOCOLS[name].held_out]
"""The strictest comes first."""
PUBLISHED = next(name for name, own in PROTOCOLS.items() if own.as_published)
