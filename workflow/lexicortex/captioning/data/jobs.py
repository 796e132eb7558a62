"""The jobs from a dataset's files, or a simulation, to responses and caption embeddings.

``files`` has what `CaptionSources` found for a subject.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lexicortex.hardware import needs
from lexicortex.jobs.job import Job

NSD_TOKENS = 10**6
"""In the captions of one subject's 10,000 images."""
type Files = Mapping[str, Any]


class CaptionScenes(Job):
    """Make up the scenes and captions of a simulation that has no real ones."""

    writes = ("simulated/captions_train2017.json", "simulated/instances_train2017.json")

    grammar: Path
    files: Sequence[Files]
    test_images: int
    seed: int

    def run(self) -> None:
        from lexicortex.captioning.data.scenes import write_scenes
        from lexicortex.captioning.data.simulation import count_images

        (captions, instances), n_images = self.outputs, count_images(self.files, self.test_images)
        write_scenes(self.grammar, str(captions), str(instances), n_images, self.seed)


class CaptionSimulate(Job):
    """Simulate every subject's betas, in NSD's layout."""

    most_threads = 8

    made: Sequence[str]
    model: Path
    files: Mapping[str, Files]
    simulation: Mapping[str, Any]

    @property
    def patterns(self) -> Sequence[str]:
        return [path.removeprefix(f"{self.folder}/") for path in self.made]

    def run(self) -> None:
        from lexicortex.captioning.data.embedding_cache import local_embedder
        from lexicortex.captioning.data.simulation import simulate_study

        simulate_study(self.files, local_embedder(self.model), **self.simulation)

    def needs(self) -> needs.Needs:
        return needs.model(self.model, "float32", NSD_TOKENS)


class CaptionStimuli(Job):
    """List one subject's trials, and the captions and the side of each image."""

    writes = ("stimuli/{subject}.tsv", "trials/{subject}.tsv")
    priority = 3

    subject: str
    files: Files
    shares: Mapping[str, float]
    seed: int

    def run(self) -> None:
        from lexicortex.captioning.data.stimuli import describe_stimuli
        from lexicortex.storage.tsv import write_tsv

        trials, captions = describe_stimuli(self.files, self.shares, self.seed)
        write_tsv(captions, self.outputs[0])
        write_tsv(trials, self.outputs[1])

    def needs(self) -> needs.Needs:
        """COCO's files are parsed whole."""
        return needs.Needs(1000 + min(12 * needs.megabytes(self.inputs), 5000), 15)


class CaptionResponses(Job):
    """z-score one subject's trials by session, and average the repeats of each image."""

    writes = ("responses/{subject}.h5",)
    priority = 1

    subject: str
    files: Files
    stimuli: Path
    trials: Path

    def run(self) -> None:
        from lexicortex.captioning.data.averaging import average_trials
        from lexicortex.captioning.data.stimuli import read_stimuli

        average_trials(
            self.output, self.files, read_stimuli(self.trials), read_stimuli(self.stimuli)
        )

    def needs(self) -> needs.Needs:
        return needs.reading(self.inputs)._replace(mem_mb=3000)


class CaptionEmbed(Job):
    writes = ("embeddings/{subject}.h5",)
    most_threads = 8
    gpu = True

    subject: str
    stimuli: Path
    model: Path

    def run(self) -> None:
        from lexicortex.captioning.data.embedding_cache import local_embedder
        from lexicortex.captioning.data.image_sets import write_embeddings

        write_embeddings(self.output, self.stimuli, local_embedder(self.model))

    def needs(self) -> needs.Needs:
        return needs.model(self.model, "float32", NSD_TOKENS)


class CaptionOpenai(Job):
    writes = ("embeddings/{subject}.h5",)
    is_local = True

    subject: str
    stimuli: Path
    model: str
    batch_size: int

    def run(self) -> None:
        from lexicortex.captioning.data.image_sets import write_embeddings
        from lexicortex.captioning.data.openai_embeddings import embed_with_openai

        embed = partial(embed_with_openai, model=self.model, batch_size=self.batch_size)
        write_embeddings(self.output, self.stimuli, embed)
