"""The job that fits any mapping, and the one that gathers the scores."""

from collections.abc import Sequence
from dataclasses import field
from functools import cached_property
from pathlib import Path

from lexicortex.datasets.run import Run
from lexicortex.evaluation.fits import FIT_FILE, MAPPING_FILE, SCORED, FitLabels, read_fit
from lexicortex.features.feature_set import FeatureSet
from lexicortex.hardware import needs
from lexicortex.jobs.job import Job, Summary
from lexicortex.models.mapping import Training
from lexicortex.protocols.protocol import Protocol
from lexicortex.statistics.pairs import Contrast
from lexicortex.statistics.partition import Partition


class FitJob(Job):
    """One subject, feature set, mapping, direction, protocol and seed.

    Attributes
    ----------
    features : the bands, of which most fits have one
    ev_threshold : if given, a decoder reads only the voxels above it
    block : if not 0, scores get errors, and those of identification take blocks of this many TRs
    segment : if not 0, the TRs in each stretch that a decoder is asked to identify
    permutations : for each voxel's p-value
    is_large : whether even ridge gains from a GPU
    recipe : if not empty, the mapping is saved with this account of its features
    """

    labels: FitLabels
    responses: Path
    runs: Sequence[Run]
    features: Sequence[FeatureSet]
    training: Training
    protocol: Protocol
    ev_threshold: float | None = None
    block: int = 0
    segment: int = 0
    permutations: int = 0
    is_large: bool = field(default=False, compare=False)
    recipe: str = ""

    @property
    def patterns(self) -> Sequence[str]:
        return (FIT_FILE, MAPPING_FILE) if self.recipe else (FIT_FILE,)

    def run(self) -> None:
        from lexicortex.evaluation.running import run_fit

        run_fit(self)

    @cached_property
    def design(self) -> str:
        """The same for any two fits that differ in their subject alone."""
        runs = [(run.story, run.timing, run.first_row) for run in self.runs]
        return repr((self.labels[1:], self.features, runs, self.training, self.protocol, self.gpu))

    @property
    def batch(self) -> str | None:
        return None if self.gpu else "fit"

    def needs(self) -> needs.Needs:
        from lexicortex.evaluation.responses import Responses

        responses, widths = Responses(self.responses), [own.width() for own in self.features]
        lengths = responses.lengths.values()
        n_rows = sum(lengths) if self.protocol.spans_stories else max(lengths)
        sides = sum(widths), responses.series(responses.test_story).shape[1]
        n_inputs, n_targets = sides if self.labels.direction == "encoding" else reversed(sides)
        n_fits = self.protocol.n_splits * len(self.features[0].layers())
        fit = self.training.mapping.for_fit(widths).needs(n_rows, n_inputs, n_targets, n_fits)
        return needs.with_permutations(fit, self.permutations, n_targets)

    def threads(self, cores: int) -> int:
        return self.training.mapping.threads(cores, spans_stories=self.protocol.spans_stories)

    @property
    def gpu(self) -> bool:
        return self.training.mapping.always_on_gpu or self.is_large

    @property
    def group(self) -> str | None:
        own = self.training.mapping
        return None if self.protocol.spans_stories else own.joint_form_of or own.name

    @property
    def subject(self) -> str:
        return self.labels.subject

    @property
    def wildcards(self) -> dict[str, str]:
        return self.labels.wildcards(self.training.seed)


class Scores(Summary):
    """Every fit's mean scores in one long table, and the tests between them in another."""

    writes = ("scores.tsv", "tests.tsv")

    fits: Sequence[Path]
    ev_threshold: float
    fdr: float
    contrasts: Sequence[Contrast] = ()
    partitions: Sequence[Partition] = ()

    def run(self) -> None:
        from lexicortex.evaluation.scores import mean_scores
        from lexicortex.statistics.contrasts import contrast_scores
        from lexicortex.storage.tsv import write_tsv

        scores = mean_scores(
            (read_fit(path, SCORED) for path in self.fits), self.ev_threshold, self.fdr
        )
        write_tsv(scores.drop(columns="errors"), self.outputs[0])
        write_tsv(contrast_scores(scores, self.contrasts, self.partitions), self.outputs[1])
