"""COCO's captions and object categories, from its JSON files or from the zip that holds them."""

import json
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lexicortex.errors import InputError

SPLITS = ("train2017", "val2017")
ARCHIVE = "annotations_trainval2017.zip"
CAPTION_FILES = [f"captions_{split}.json" for split in SPLITS]


def annotation_files(folder: Path) -> list[Path]:
    """The captions and instances files that a folder, or its ``annotations``, holds."""
    folder = folder / "annotations" if (folder / "annotations").is_dir() else folder
    files = [folder / f"{kind}_{s}.json" for kind in ("captions", "instances") for s in SPLITS]
    return [file for file in files if file.exists() or file.is_symlink()]


def read_captions(paths: Sequence[str]) -> dict[int, list[str]]:
    """Each image's captions in the order of the files, with single spaces between words."""
    captions = defaultdict(list)
    for name, content in _contents(paths, "captions"):
        with _explaining(name):
            for annotation in content["annotations"]:
                if text := " ".join(annotation["caption"].split()):
                    captions[annotation["image_id"]].append(text)
    return dict(captions)


def read_categories(paths: Sequence[str]) -> dict[int, str]:
    """The supercategory whose objects cover the most of each image that has any."""
    areas: dict[int, Counter[str]] = defaultdict(Counter)
    for name, content in _contents(paths, "instances"):
        with _explaining(name):
            groups = {entry["id"]: entry["supercategory"] for entry in content["categories"]}
            for thing in content["annotations"]:
                areas[thing["image_id"]][groups[thing["category_id"]]] += thing["area"]
    return {image: covered.most_common(1)[0][0] for image, covered in areas.items()}


def _contents(paths: Sequence[str], kind: str) -> Iterator[tuple[str, Any]]:
    names = [f"{kind}_{split}.json" for split in SPLITS]
    for path in map(Path, paths):
        with _explaining(str(path)):
            if path.name in names:
                yield str(path), _parse(path.read_bytes())
            elif path.suffix.lower() == ".zip":
                with zipfile.ZipFile(path) as archive:
                    for member in sorted(m for m in archive.namelist() if Path(m).name in names):
                        yield f"{member} in {path}", _parse(archive.read(member))


def _parse(text: bytes) -> Any:
    def without_outline(entry: dict[str, Any]) -> dict[str, Any]:
        entry.pop("segmentation", None)  # most of the file, and gigabytes as Python lists
        return entry

    return json.loads(text, object_hook=without_outline)


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name} cannot be read as COCO's annotations ({type(error).__name__}: {error}). "
            f"It may be incomplete. Download {ARCHIVE} again."
        ) from error
