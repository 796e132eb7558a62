"""Find the programs and data that some metrics need. Without them, those metrics are missing."""

import os
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

WORDNET_FOLDERS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0/dict",
    "/usr/local/WordNet-3.0/dict",
)


def find_programs() -> dict[str, bool]:
    return {"coco": not why_no_coco_metrics(), "wordnet": wordnet_folder() is not None}


def why_no_coco_metrics() -> str:
    """Empty if pycocoevalcap can run."""
    if not find_spec("pycocoevalcap"):
        return "pycocoevalcap is not installed"
    # macOS has a java command that only says that there is no Java.
    if (
        not shutil.which("java")
        or subprocess.run(["java", "-version"], capture_output=True).returncode
    ):
        return "Java is not installed"
    return ""


def wordnet_folder() -> Path | None:
    """WordNet's own variable, then the system's packages, then NLTK's download, unpacked."""
    nltk_data = [*os.environ.get("NLTK_DATA", "").split(os.pathsep), "~/nltk_data"]
    folders = [*WORDNET_FOLDERS, *(f"{root}/corpora/wordnet" for root in nltk_data if root)]
    for folder in [os.environ["WNSEARCHDIR"]] if "WNSEARCHDIR" in os.environ else folders:
        if (Path(folder).expanduser() / "index.noun").is_file():
            return Path(folder).expanduser()
    return None
