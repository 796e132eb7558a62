"""The jobs that extract a model's representations, or take in those that were made elsewhere."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from lexicortex.errors import InputError
from lexicortex.features.checkpoints import Checkpoint
from lexicortex.features.recipe import Recipe
from lexicortex.hardware import needs
from lexicortex.jobs.job import Job
from lexicortex.stimulus.timing import Timing
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.atomic import atomic_write

FEATURES = "features/{model}/{representation}.h5"


class FeaturesJob(Job):
    """One representation of one model, for every story."""

    model: str
    representation: str
    recipe: Recipe
    stimuli: Mapping[str, WordFile | Path]
    timing: Mapping[str, Timing]


class ExtractFeatures(FeaturesJob):
    writes = (FEATURES,)

    checkpoint: Path

    def run(self) -> None:
        from lexicortex.features.cache import extract_features

        stories = self.recipe.read_stories(self.stimuli, self.timing)
        extract_features(self.output, Checkpoint.read(self.checkpoint), self.recipe, stories)

    def needs(self) -> needs.Needs:
        from lexicortex.stimulus.audio import audio_seconds

        try:
            stories = self.recipe.read_stories(self.stimuli, self.timing).values()
            seconds = [audio_seconds(own) for own, _ in stories if isinstance(own, Path)]
            n_words = sum(len(own) for own, _ in stories if not isinstance(own, Path))
        except InputError:  # the check of the data says why
            seconds, n_words = [], 0
        n_tokens = needs.TOKENS_PER_WORD * n_words + needs.TOKENS_PER_SECOND * sum(seconds)
        dtype, window = self.recipe.dtype, self.recipe.representation.passes
        own = needs.model(self.checkpoint, dtype, n_tokens, table_only=not self.gpu, window=window)
        return own._replace(mem_mb=own.mem_mb + max(seconds, default=0) / 2)

    def threads(self, cores: int) -> int:
        return 8 if self.gpu else 1

    @property
    def gpu(self) -> bool:
        return self.recipe.needs_network

    @property
    def group(self) -> str | None:
        return None if self.gpu else "embeddings"


class ImportFeatures(FeaturesJob):
    """Copy a features file, if it is the one that this study would make."""

    writes = (FEATURES, "models/{model}/{representation}.json")
    is_local, priority = True, 4

    source: Path
    id: str
    revision: str | None

    def run(self) -> None:
        import h5py

        from lexicortex.features.importing import check_features

        stories = self.recipe.read_stories(self.stimuli, self.timing)
        found = check_features(
            self.source, self.recipe, stories, id=self.id, revision=self.revision
        )
        with atomic_write(self.output) as partial:
            shutil.copyfile(self.source, partial)
            with h5py.File(partial, "r+") as file:
                for story, timing in self.timing.items():
                    if "start" not in file[story]:
                        file[story]["start"] = timing.start
        found.write(self.outputs[1])
