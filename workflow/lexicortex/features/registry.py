"""Every kind of feature set that a config can name."""

from pkgutil import resolve_name

from lexicortex.features.feature_set import Control
from lexicortex.features.measure import Baseline
from lexicortex.features.representation import BaseRepresentation

ENTRIES = (
    "lexicortex.features.embeddings:InputEmbeddings",
    "lexicortex.features.hidden_states:HiddenStates",
    "lexicortex.features.surprisal:Surprisal",
    "lexicortex.features.audio_states:AudioStates",
    "lexicortex.features.envelope:Envelope",
    "lexicortex.features.spectrum:Spectrum",
    "lexicortex.features.phonemes:Phonemes",
    "lexicortex.features.frequency:Frequency",
    "lexicortex.features.noise:RandomFeatures",
    "lexicortex.features.word_rate:WordRate",
    "lexicortex.features.speech_timing:SpeechTiming",
    "lexicortex.features.position:Position",
    "lexicortex.features.untrained:Untrained",
    "lexicortex.features.shifted:Shifted",
)
KINDS = [resolve_name(entry) for entry in ENTRIES]
REPRESENTATIONS = {own.name: own for own in KINDS if issubclass(own, BaseRepresentation)}
BASELINES = {own.name: own for own in KINDS if issubclass(own, Baseline)}
CONTROLS = {own.name: own for own in KINDS if issubclass(own, Control)}
