"""What readers see in place of the labels of ``scores.tsv``."""

VOXELS = {"all": "all voxels", "high_ev": "high-EV voxels"}
METRICS = {"r": "r", "r2": "R²", "r_norm": "norm. r", "r2_norm": "norm. R²", "cosine": "CosSim"}
KINDS = {
    "control": "(control)",
    "baseline": "(baseline)",
    "surprisal": "surprisal",
    "audio": "audio",
    "joint": "(joint)",
    "own": "",
    "ie_rate": "IE and word rate",
    "hs_rate": "HS and word rate",
    "ie_hs_rate": "IE, HS and word rate",
}


def feature_name(model: str, representation: str) -> str:
    """As in ``gpt2 HS`` and ``random (control)``."""
    return f"{model} {KINDS.get(representation, representation.upper())}".strip()
