"""Find a model's files, and download only those that a representation needs."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from lexicortex.errors import InputError
from lexicortex.storage.atomic import write_text
from lexicortex.storage.digests import file_digest

WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
SMALL_FILES = ["*.json", "*.txt", "*.model", "*.spm", "*.codes", "*.tiktoken"]


@dataclass(frozen=True)
class Checkpoint:
    """A model in a local folder.

    The revision is the Hub's commit or, for a folder of your own, a digest of its files.
    """

    id: str
    revision: str
    folder: str

    @classmethod
    def read(cls, path: str | Path) -> Self:
        return cls(**json.loads(Path(path).read_bytes()))

    def write(self, path: str | Path) -> None:
        write_text(path, json.dumps(asdict(self), indent=2) + "\n")


def local_folder(model_id: str, mirror: str | None = None) -> Path | None:
    """The folder that stands in for the Hub, if the id is a path or the mirror has the model."""
    folders = [Path(model_id), *([Path(mirror, model_id).expanduser()] if mirror else [])]
    return next((folder for folder in folders if (folder / "config.json").is_file()), None)


def model_files(folder: Path) -> list[Path]:
    """The files of a local model that its features depend on."""
    suffixes = {".safetensors", ".bin", *(pattern.lstrip("*") for pattern in SMALL_FILES)}
    return sorted(path for path in folder.iterdir() if path.suffix in suffixes)


def fetch_checkpoint(
    model_id: str,
    revision: str | None = None,
    *,
    table_only: bool = False,
    mirror: str | None = None,
) -> Checkpoint:
    """Find a model in a folder or in the mirror, or else download it to the Hugging Face cache.

    With ``table_only``, a sharded model's download stops at the shard with the embedding table.
    """
    # A mirror's folder does not say which revision it holds.
    if folder := local_folder(model_id, None if revision else mirror):
        files = [(file.name, file_digest(file)) for file in model_files(folder)]
        digest = hashlib.sha256(json.dumps(files).encode()).hexdigest()[:16]
        # Left relative, it names a copied study's own model and not the original's.
        return Checkpoint(model_id, f"local-{digest}", str(folder))

    folder = small_files(model_id, revision)
    commit = folder.name
    for missing in _missing_weights(folder, table_only):
        if missing:
            _download(model_id, commit, missing)
        if all((folder / file).exists() for file in missing):
            return Checkpoint(model_id, commit, str(folder))
    raise InputError(
        f"models: {model_id} has neither of {WEIGHT_FILES} in the cache, and the Hugging Face Hub "
        "gave neither. Check the network, and that it is a PyTorch model."
    )


def pinned_checkpoint(model_id: str, revision: str, *, mirror: str | None = None) -> Checkpoint:
    """The very model that a `Checkpoint` once named."""
    is_local = revision.startswith("local-")
    found = fetch_checkpoint(model_id, None if is_local else revision, mirror=mirror)
    if found.revision != revision:
        raise InputError(
            f"{model_id} is not the model that was fitted on: its revision is {found.revision}, "
            f"and was {revision}. Put that model back, or run the study again."
        )
    return found


def small_files(model_id: str, revision: str | None = None, mirror: str | None = None) -> Path:
    """A folder with a model's config and tokenizer, whose weights may be still to fetch."""
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if folder := local_folder(model_id, None if revision else mirror):
        return folder
    with disable_progress_bars():
        return _download(model_id, revision, SMALL_FILES)


def config_file(model_id: str, revision: str | None = None, mirror: str | None = None) -> Path:
    """A model's ``config.json``. The Hub is asked only if it is not at hand."""
    from huggingface_hub import try_to_load_from_cache

    if folder := local_folder(model_id, None if revision else mirror):
        return folder / "config.json"
    with _explaining(model_id):
        cached = try_to_load_from_cache(model_id, "config.json", revision=revision)
    return (
        Path(cached) if isinstance(cached, str) else small_files(model_id, revision) / "config.json"
    )


def _missing_weights(folder: Path, table_only: bool) -> list[list[str]]:
    """The files still to fetch, for each form of the weights. One that is whole comes first."""
    forms = []
    for name in WEIGHT_FILES:
        shards = _shards(folder, name)
        key = table_key(folder, shards) if shards and table_only else None
        files = {shards[key]} if key else {*shards.values()}
        forms.append(sorted(file for file in files or [name] if not (folder / file).exists()))
    return sorted(forms, key=bool)


def table_file(folder: Path) -> Path:
    """The weight file that holds the embedding table, or any if none is known to."""
    for name in WEIGHT_FILES:
        shards = _shards(folder, name)
        if (
            path := folder
            / (
                shards.get(table_key(folder, shards) or "", min(shards.values()))
                if shards
                else name
            )
        ).exists():
            return path
    raise InputError(f"models: {folder} has neither of {WEIGHT_FILES}. Save the model again.")


def table_key(folder: Path, stored: Iterable[str]) -> str | None:
    """Which stored weight is ``get_input_embeddings()``, if its name shows that."""
    import torch  # slow to import, and most downloads do without

    from lexicortex.features.network import build, read_config, text_stack

    with torch.device("meta"):
        model = build(read_config(folder))
    table = text_stack(model).get_input_embeddings().weight
    names = [name for name, p in model.named_parameters(remove_duplicate=False) if p is table]
    candidates = [*names, *(f"{model.base_model_prefix}.{name}" for name in names)]
    if found := sorted(set(candidates) & set(stored := list(stored))):
        return found[0]
    # Files of an older layout nest the same parts in another order.
    wanted = [_parts(name) for name in names]
    found = [key for key in stored if _parts(key) in wanted]
    return found[0] if len(found) == 1 else None


def _parts(name: str) -> set[str]:
    return set(name.split(".")) - {"model", "text_model"}


def _shards(folder: Path, name: str) -> dict[str, str]:
    index = folder / f"{name}.index.json"
    return json.loads(index.read_bytes())["weight_map"] if index.exists() else {}


def download_size(
    model_id: str, revision: str | None = None, mirror: str | None = None, table_only: bool = False
) -> int:
    """The bytes of weights that are still to fetch, after checking that the Hub will give them."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError

    forms = _missing_weights(folder := small_files(model_id, revision, mirror), table_only)
    if forms[0] and local_folder(model_id, None if revision else mirror):
        raise InputError(f"models: {folder} has neither of {WEIGHT_FILES} whole. Save it again.")
    for missing in forms:
        with _explaining(model_id), suppress(RemoteEntryNotFoundError):
            urls = (hf_hub_url(model_id, file, revision=revision) for file in missing)
            return sum(get_hf_file_metadata(url).size or 0 for url in urls)
    raise InputError(f"models: {model_id} has neither of {WEIGHT_FILES}. Use a PyTorch model.")


def _download(model_id: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import IncompleteSnapshotError

    with _explaining(model_id):
        try:
            folder = snapshot_download(
                model_id, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]
            )
        except IncompleteSnapshotError as error:
            # Without the Hub, the cache has what transformers needed, which may be enough.
            folder = error.snapshot_path
    return Path(folder)


@contextmanager
def _explaining(model_id: str) -> Iterator[None]:
    from httpx2 import HTTPError
    from huggingface_hub.errors import GatedRepoError

    try:
        yield
    except InputError:
        raise
    except GatedRepoError as error:
        raise InputError(
            f"models: {model_id} is gated. Ask for access at https://huggingface.co/{model_id}, "
            "then run `hf auth login` or set HF_TOKEN."
        ) from error
    except (OSError, ValueError, HTTPError) as error:
        raise InputError(
            f"models: {model_id} is not a folder with a config.json, and the Hugging Face Hub did "
            f"not give it. Check its spelling, its revision and the network. The Hub said: {error}"
        ) from error
