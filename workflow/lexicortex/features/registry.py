"""Every kind of feature set that a config can name."""

from pkgutil import resolve_name

from lexicortex.features.feature_set import Control
from lexicortex.features.representation import Representation

ENTRIES = (
    "lexicortex.features.embeddings:InputEmbeddings",
    "lexicortex.features.hidden_states:HiddenStates",
    "lexicortex.features.noise:RandomFeatures",
    "lexicortex.features.word_rate:WordRate",
    "lexicortex.features.speech_timing:SpeechTiming",
    "lexicortex.features.position:Position",
    "lexicortex.features.untrained:Untrained",
    "lexicortex.features.shifted:Shifted",
)
KINDS = [resolve_name(entry) for entry in ENTRIES]
REPRESENTATIONS = {own.name: own for own in KINDS if issubclass(own, Representation)}
CONTROLS = {own.name: own for own in KINDS if issubclass(own, Control)}
