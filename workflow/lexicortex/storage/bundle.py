"""Where the workflow, its configs and its resources lie."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the workflow in the package. In a checkout, the package lies in the workflow.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
RESOURCES = ROOT / "resources"
