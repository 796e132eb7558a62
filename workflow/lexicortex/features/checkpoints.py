"""Find a language model's files, and download only those that a representation needs."""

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
SMALL_FILES = ["*.json", "*.txt", "*.model"]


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
    suffixes = {".json", ".txt", ".model", ".spm", ".codes", ".tiktoken", ".safetensors", ".bin"}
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

    folder = _download(model_id, revision, SMALL_FILES)
    commit = folder.name
    for name in WEIGHT_FILES:
        if shards := _shards(folder, name):
            wanted = {shards[table_key(folder, shards)]} if table_only else set(shards.values())
            _download(model_id, commit, sorted(wanted))
            return Checkpoint(model_id, commit, str(folder))
        if (_download(model_id, commit, [name]) / name).exists():
            return Checkpoint(model_id, commit, str(folder))
    raise InputError(f"models: {model_id} has neither of {WEIGHT_FILES}. Use a PyTorch model.")


def table_file(folder: Path) -> Path:
    """The weight file that holds the embedding table."""
    for name in WEIGHT_FILES:
        if shards := _shards(folder, name):
            return folder / shards[table_key(folder, shards)]
        if (folder / name).exists():
            return folder / name
    raise InputError(f"models: {folder} has neither of {WEIGHT_FILES}. Save the model again.")


def table_key(folder: Path, stored: Iterable[str]) -> str:
    """Which stored weight is ``get_input_embeddings()``, asked of a model with no weights."""
    import torch  # slow to import, and most downloads do without
    from transformers import AutoConfig, AutoModel

    with torch.device("meta"):
        model = AutoModel.from_config(AutoConfig.from_pretrained(folder, trust_remote_code=False))
    table = model.get_input_embeddings().weight
    names = [name for name, p in model.named_parameters(remove_duplicate=False) if p is table]
    candidates = [*names, *(f"{model.base_model_prefix}.{name}" for name in names)]
    if found := sorted(set(candidates) & set(stored)):
        return found[0]
    raise InputError(f"models: the weights in {folder} hold no embedding table ({candidates[0]}).")


def _shards(folder: Path, name: str) -> dict[str, str]:
    index = folder / f"{name}.index.json"
    return json.loads(index.read_bytes())["weight_map"] if index.exists() else {}


def download_size(model_id: str, revision: str | None = None, mirror: str | None = None) -> int:
    """The bytes of weights that are still to fetch, after checking that the Hub will give them."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if local_folder(model_id, None if revision else mirror):
        return 0
    with _explaining(model_id), disable_progress_bars():
        folder = _download(model_id, revision, SMALL_FILES)
        for name in WEIGHT_FILES:
            files = set(_shards(folder, name).values()) or {name}
            missing = [file for file in files if not (folder / file).exists()]
            with suppress(EntryNotFoundError):
                urls = (hf_hub_url(model_id, file, revision=revision) for file in missing)
                return sum(get_hf_file_metadata(url).size or 0 for url in urls)
    raise InputError(f"models: {model_id} has neither of {WEIGHT_FILES}. Use a PyTorch model.")


def _download(model_id: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    with _explaining(model_id):
        return Path(
            snapshot_download(
                model_id, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]
            )
        )


@contextmanager
def _explaining(model_id: str) -> Iterator[None]:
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
    except (OSError, ValueError) as error:
        raise InputError(
            f"models: {model_id} is not a folder with a config.json, and the Hugging Face Hub did "
            f"not give it. Check its spelling, its revision and the network. The Hub said: {error}"
        ) from error
