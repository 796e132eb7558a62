"""The jobs that train each system, and have it write captions."""

from collections.abc import Mapping
from pathlib import Path

from lexicortex.hardware import needs
from lexicortex.jobs.job import Job
from lexicortex.settings.captioning import Captioning


class OnImages(Job):
    """The system without a text embedding is never given one."""

    most_threads = 4

    subject: str
    stimuli: Path
    responses: Path
    embeddings: Path | None
    seed: int
    epochs: int

    def needs(self) -> needs.Needs:
        size = needs.megabytes([self.responses])
        return needs.Needs(2500 + 7 * size, 15 + size * self.epochs / 100)


class CaptionTrain(OnImages):
    """Train one system for one subject, and choose its search on the validation images."""

    writes = ("captioners/{subject}/{system}.h5", "captioners/{subject}/{system}.tsv")
    gpu = True

    system: str
    used: Captioning

    def run(self) -> None:
        from lexicortex.captioning.data.image_sets import load_images
        from lexicortex.captioning.models.systems import train_system
        from lexicortex.storage.tsv import write_tsv

        files = self.stimuli, self.responses, self.embeddings
        training, validation = (load_images(side, *files) for side in ("train", "validation"))
        model, searches = train_system(self.system, training, validation, self.used, self.seed)
        model.save(self.output)
        write_tsv(searches, self.outputs[1])


class CaptionTest(OnImages):
    """Caption one subject's test images with every system and control."""

    writes = ("captions/{subject}.tsv", "predictions/{subject}.h5")

    models: Mapping[str, Path]

    def run(self) -> None:
        from lexicortex.captioning.captioner import Captioner
        from lexicortex.captioning.data.image_sets import load_images
        from lexicortex.captioning.data.stimuli import SPLITS
        from lexicortex.captioning.models.testing import caption_test_images, write_predictions
        from lexicortex.storage.tsv import write_tsv

        files = self.stimuli, self.responses, self.embeddings
        training, validation, test = (load_images(side, *files) for side in SPLITS)
        models = {system: Captioner.load(path) for system, path in self.models.items()}
        captions, perplexity = caption_test_images(models, training, validation, test, self.seed)
        write_tsv(captions, self.output)
        write_predictions(self.outputs[1], models, test, perplexity)


class CaptionNew(Job):
    writes = ("new_captions/{subject}.tsv",)

    subject: str
    responses: Path
    models: Mapping[str, Path]
    standardize: bool

    def run(self) -> None:
        from lexicortex.captioning.captioner import Captioner
        from lexicortex.captioning.models.new_responses import caption_new_responses
        from lexicortex.storage.tsv import write_tsv

        models = {system: Captioner.load(path) for system, path in self.models.items()}
        captions = caption_new_responses(str(self.responses), models, as_session=self.standardize)
        write_tsv(captions, self.output)
