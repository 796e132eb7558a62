"""The memory and time that a job needs, from the sizes of its model and its data.

The constants leave room above the measurements in docs/performance.md.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

FLOPS = 2e10
"""What one core of an older cluster node sustains."""
NUMPY_MB, TORCH_MB = 600, 1500
BYTES = {"bfloat16": 2, "float16": 2}
TOKENS_PER_WORD = 2
"""With room for the special tokens, and for the overlap of a causal model's windows."""
TOKENS_PER_SECOND = 100
"""Of audio. A speech model has 50 states, and its convolutions may cost as much again."""


class Needs(NamedTuple):
    """``gpu_mb`` is the part of the memory that would lie on the GPUs."""

    mem_mb: float
    minutes: float
    gpu_mb: float = 0


def megabytes(paths: Iterable[Path]) -> float:
    return sum(path.stat().st_size for path in paths) / 1e6


def reading(paths: Iterable[Path]) -> Needs:
    """A pass over scans, a block at a time. GIFTI and CIFTI files are read whole."""
    sizes = {path: megabytes([path]) for path in paths}
    unsplit = [size for path, size in sizes.items() if {".gii", ".dtseries"} & {*path.suffixes}]
    return Needs(2 * NUMPY_MB + 8 * max(unsplit, default=0), 10 + sum(sizes.values()) / 500)


def measuring(paths: Iterable[Path]) -> Needs:
    """Decoding audio or a table, one story at a time. Word vectors are read a line at a time."""
    sizes = [megabytes([path]) for path in paths]
    return Needs(3 * NUMPY_MB + 20 * min(max(sizes), 300), 10 + sum(sizes) / 100)


def comparing(paths: Iterable[Path]) -> Needs:
    """A pass over all subjects, which holds a tenth of what their files do."""
    size = megabytes(paths)
    return Needs(3 * NUMPY_MB + size / 10, 10 + size / 200)


def model(
    checkpoint: Path, dtype: str, n_tokens: float, *, table_only: bool = False, window: float = 1
) -> Needs:
    """Loading a checkpoint, which may hold it in both types at once, and running some tokens.

    A masked model reads each token ``window`` times.
    """
    folder = Path(json.loads(checkpoint.read_bytes())["folder"])
    if not (folder / "config.json").is_file():  # the job will find its features cached, or say so
        return Needs(TORCH_MB, 10)
    config = json.loads((folder / "config.json").read_bytes())
    stored = megabytes(list(folder.glob("*.safetensors")) or folder.glob("*.bin"))
    if table_only:
        return Needs(TORCH_MB + min(stored, 5000), 10)
    millions = stored / BYTES.get(config.get("dtype") or config.get("torch_dtype"), 4)
    loaded = millions * BYTES.get(dtype, 4)
    is_causal = re.search("CausalLM|LMHead", str(config.get("architectures")))
    n_tokens *= 1 if is_causal else window
    minutes = 10 + stored / 1000 + 2e6 * millions * n_tokens / (8 * FLOPS) / 60
    return Needs(TORCH_MB + 1.1 * (stored + loaded), minutes, 1000 + 1.15 * loaded)


def ridge(n_rows: int, n_inputs: int, n_targets: int, n_fits: int) -> Needs:
    """``n_inputs`` counts every delay, and ``n_fits`` every split, layer and weighting of bands."""
    rank = min(n_rows, n_inputs)
    design = n_rows * n_inputs if n_inputs <= n_rows else min(n_rows * n_inputs, 2**26)
    size = 16 * design + 40 * rank**2 + 4 * (rank + min(n_rows, 1000)) * n_targets
    work = 2 * n_rows * n_inputs * rank + 60 * rank**3 + 20 * n_rows * rank * n_targets
    return Needs(NUMPY_MB + 1.25 * size / 1e6, 5 + n_fits * work / FLOPS / 60)


def with_permutations(fit: Needs, n_permutations: int, n_targets: int) -> Needs:
    """Each permutation holds a byte for each of 384 terms, and adds them up for each target."""
    work = 2 * 384 * n_permutations * n_targets
    return Needs(fit.mem_mb + 384 * n_permutations / 1e6, fit.minutes + work / FLOPS / 60)


def bilstm(n_rows: int, n_inputs: int, n_targets: int, n_epochs: int, width: int) -> Needs:
    """The weights come four times: as they are, at their best, and AdamW's two moments."""
    weights = 8 * width * n_inputs + 32 * width**2 + width * n_targets
    size = 16 * weights + 4 * n_rows * (n_inputs + 2 * n_targets)
    work = 8 * weights * n_rows * n_epochs
    return Needs(TORCH_MB + 1.1 * size / 1e6, 5 + work / (8 * FLOPS) / 60)
