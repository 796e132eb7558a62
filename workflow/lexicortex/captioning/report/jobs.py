"""The jobs that score the captions, and show the scores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lexicortex.captioning.data.jobs import NSD_TOKENS
from lexicortex.hardware import needs
from lexicortex.jobs.job import Job, figure_files, table_files
from lexicortex.settings.captioning import CaptionSettings
from lexicortex.storage.atomic import write_text


class CaptionScores(Job):
    """``programs`` are those that metrics need, so that installing one brings its metrics in."""

    writes = ("scores.tsv", "image_scores.tsv")
    most_threads = 4

    files: Mapping[str, Mapping[str, Path]]
    model: Path
    model_name: str
    programs: Mapping[str, bool]

    def run(self) -> None:
        from lexicortex.captioning.data.embedding_cache import local_embedder
        from lexicortex.captioning.metrics.scorer import Scorer
        from lexicortex.captioning.metrics.scores import score_study
        from lexicortex.storage.tsv import write_tsv

        scores, each = score_study(self.files, Scorer(local_embedder(self.model), self.model_name))
        write_tsv(scores, self.outputs[0])
        write_tsv(each, self.outputs[1])

    def needs(self) -> needs.Needs:
        """METEOR's Java process may take 2 GB."""
        model = needs.model(self.model, "float32", NSD_TOKENS)
        return needs.Needs(model.mem_mb + 2000, model.minutes + 5 * len(self.files))


class CaptionTables(Job):
    writes = table_files(["table1", "brainhub", "differences"])

    scores: Path
    image_scores: Path

    def run(self) -> None:
        from lexicortex.captioning.metrics.scores import read_caption_scores
        from lexicortex.captioning.report.tables import brainhub_table, difference_table, table_one

        scores, folder = read_caption_scores(self.scores), self.output.parent
        table_one(scores).save(folder / "table1")
        brainhub_table(scores).save(folder / "brainhub")
        difference_table(read_caption_scores(self.image_scores)).save(folder / "differences")


class CaptionFigures(Job):
    """One subject's example captions, and its test images in two dimensions."""

    writes = (
        *figure_files(["figure6/{subject}", "figure7/{subject}"]),
        "figures/figure7/{subject}.tsv",
    )

    subject: str
    files: Mapping[str, Path]
    image_scores: Path
    seed: int

    def run(self) -> None:
        from lexicortex.captioning.data.image_sets import is_simulated
        from lexicortex.captioning.data.stimuli import read_stimuli
        from lexicortex.captioning.metrics.scores import read_caption_scores
        from lexicortex.captioning.report.examples import plot_examples
        from lexicortex.captioning.report.projections import plot_projections, read_spaces
        from lexicortex.storage.tsv import write_tsv

        files, each, table = self.files, read_caption_scores(self.image_scores), self.outputs[-1]
        stimuli, simulated = read_stimuli(files["stimuli"]), is_simulated(files["responses"])
        plot_examples(self.stem, each[each.subject == self.subject], stimuli, simulated)
        spaces = read_spaces(stimuli, files["responses"], files["predictions"])
        write_tsv(plot_projections(table.with_suffix(""), *spaces, self.seed, simulated), table)


class CaptionReport(Job):
    writes = ("report.html",)

    study: CaptionSettings
    models: Sequence[Path]

    def run(self) -> None:
        from lexicortex.captioning.report.page import render_caption_report

        write_text(self.output, render_caption_report(Path(self.folder), self.study, self.models))
