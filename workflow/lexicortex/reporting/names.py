"""What readers see in place of the labels of ``scores.tsv``."""

MAPPINGS = {"ridge": "ridge regression", "banded_ridge": "banded ridge", "bilstm": "the BiLSTM"}
MAPPING_NAMES = {"ridge": "Ridge", "banded_ridge": "Banded ridge", "bilstm": "BiLSTM"}
VOXELS = {"all": "all voxels", "high_ev": "high-EV voxels"}
METRICS = {"r": "r", "r2": "R²", "r_norm": "norm. r", "r2_norm": "norm. R²", "cosine": "CosSim"}
KINDS = {
    "control": "(control)",
    "joint": "(joint)",
    "own": "",
    "ie_rate": "IE and word rate",
    "hs_rate": "HS and word rate",
    "ie_hs_rate": "IE, HS and word rate",
}
PROTOCOLS = {
    "repeat_split": "trained and tested on different repeats of the same stimulus (repeat_split). "
    "A mapping can memorise that stimulus, so read each model against the random control",
    "heldout_time": "tested on held-out blocks of the story (heldout_time)",
    "heldout_story": "tested on a held-out story (heldout_story)",
}


def feature_name(model: str, representation: str) -> str:
    """As in ``gpt2 HS`` and ``random (control)``."""
    return f"{model} {KINDS.get(representation, representation.upper())}".strip()
