"""The jobs that train a text decoder, decode the test story, and score it."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from pathlib import Path
from typing import TYPE_CHECKING

from lexicortex.datasets.run import Run
from lexicortex.evaluation.responses import Responses
from lexicortex.features.checkpoints import Checkpoint
from lexicortex.features.recipe import Recipe
from lexicortex.hardware import needs
from lexicortex.jobs.job import Job, Summary, table_files
from lexicortex.jobs.shared import FetchModel
from lexicortex.protocols.heldout_story import HeldOutStory
from lexicortex.protocols.protocol import Protocol
from lexicortex.settings.fields import with_fields
from lexicortex.stimulus.timing import midpoints
from lexicortex.stimulus.word_file import WordFile
from lexicortex.text.search import Search

if TYPE_CHECKING:
    from lexicortex.jobs.analysis import Analysis

DECODER = "text_decoders/{subject}.h5"
TRUE_TIMES = "-true-times"


class WithNetwork(Job):
    """``checkpoint`` is the record of the model that it runs."""

    gpu, most_threads = True, 8

    checkpoint: Path

    def needs(self) -> needs.Needs:
        return needs.model(self.checkpoint, "float32", self.n_tokens)

    @property
    def n_tokens(self) -> float:
        return 1e6


class TrainTextDecoder(WithNetwork):
    """``runs`` and ``words`` are those of the training stories alone."""

    writes = (DECODER,)

    subject: str
    features: Path
    recipe: Recipe
    responses: Path
    runs: Sequence[Run]
    words: Mapping[str, WordFile]
    protocol: Protocol
    delays: Sequence[int]
    voxels: int
    mirror: str | None = field(compare=False)

    def run(self) -> None:
        from lexicortex.text.training import train_decoder

        responses, runs = Responses(self.responses), {run.story: run for run in self.runs}
        (split,) = self.protocol.split(responses.lengths)
        trained = [runs[own.story] for own in split.runs[:-1]]
        data = self.features, self.recipe, responses, trained, self.words, split.folds
        own = train_decoder(*data, delays=self.delays, n_voxels=self.voxels, mirror=self.mirror)
        own.write(self.output)

    def needs(self) -> needs.Needs:
        own, n_rows = super().needs(), sum(Responses(self.responses).lengths.values())
        held = 2 * needs.megabytes([self.features]) + 12e-6 * n_rows * (self.voxels + 5000)
        return own._replace(mem_mb=own.mem_mb + held)


class DecodeText(WithNetwork):
    """Of the test story's words it gets ``times``, and those only if it is to use the true ones."""

    writes = ("text/{subject}/{name}.tsv",)

    subject: str
    name: str
    decoder: Path
    responses: Path
    heard: Run
    times: WordFile | None
    search: Search
    mirror: str | None = field(compare=False)

    def run(self) -> None:
        from lexicortex.storage.tsv import write_tsv
        from lexicortex.text.decoder import TextDecoder

        decoder = TextDecoder.read(self.decoder, self.mirror)
        scan = Responses(self.responses).series(self.heard.story)[:, :]
        times = midpoints(self.times.read()) if self.times else None
        text = decoder.decode(scan, self.search, start=self.heard.timing.start, times=times)
        write_tsv(text, self.output)

    @property
    def n_tokens(self) -> float:
        seconds = Responses(self.responses).lengths[self.heard.story] * self.heard.timing.tr
        return 20 * seconds * self.search.beam * self.search.extensions


class ScoreText(WithNetwork):
    writes = ("text_scores/{subject}/{timing}.tsv", "text_scores/{subject}/{timing}-windows.tsv")

    subject: str
    timing: str
    decoded: Path
    words: WordFile
    responses: Path
    heard: Run
    nulls: int

    def run(self) -> None:
        from lexicortex.features.language_model import LanguageModel
        from lexicortex.storage.tsv import read_tsv, write_tsv
        from lexicortex.text.scoring import Timed, example_windows, score_text

        words, text = self.words.read(), read_tsv(self.decoded, ["word"])
        responses, (story, timing) = (
            Responses(self.responses),
            (self.heard.story, self.heard.timing),
        )
        both = (
            Timed.of(list(words.word), midpoints(words)),
            Timed.of(list(text.word), text.onset.to_numpy()),
            (timing.start, timing.start + timing.tr * responses.lengths[story]),
        )
        scorer = LanguageModel(Checkpoint.read(self.checkpoint).folder)
        tables = score_text(*both, scorer, self.nulls), example_windows(*both)
        labels = {"subject": self.subject, "story": story, "timing": self.timing}
        for table, path in zip(tables, self.outputs, strict=True):
            table = table.assign(**labels, simulated=responses.simulated)
            write_tsv(table[[*labels, *table.columns.drop([*labels])]], path)


class TextTables(Summary):
    """``scored`` has the files of each `ScoreText`."""

    writes = ("text_scores.tsv", *table_files(["text", "text_windows"]))

    scored: Sequence[Sequence[Path]]
    drawn: Sequence[str]
    nulls: int
    scorer: str

    def run(self) -> None:
        import pandas as pd

        from lexicortex.reporting.text import read_text_scores, score_table, window_table
        from lexicortex.storage.tsv import write_tsv

        scores, windows = (
            pd.concat(map(read_text_scores, paths), ignore_index=True)
            for paths in zip(*self.scored, strict=True)
        )
        write_tsv(scores, self.output)
        score_table(scores, self.nulls, self.scorer).save(Path(self.folder, "tables/text"))
        window_table(windows, self.drawn).save(Path(self.folder, "tables/text_windows"))


def plan_text(analysis: Analysis, drawn: Sequence[str]) -> list[Path]:
    """Add the jobs, and give the files that the report shows."""
    study, add, results = analysis.study, analysis.plan.add, analysis.plan.results
    if not (own := study.text):
        return []
    name, kind = study.text_features[:2]
    model = study.networks[name]
    record = add(FetchModel(results, "text", model.id, model.revision, study.mirror)).output
    scorer = add(FetchModel(results, "text_scorer", own.scorer, None, study.mirror)).output
    scored, search = [], with_fields(Search, **own.model_dump())
    for subject, responses in analysis.responses.items():
        runs = {run.story: run for run in analysis.sources.runs(subject)}
        tested = runs.pop(study.dataset.test_story_of(subject))
        training = TrainTextDecoder(
            results,
            record,
            subject,
            analysis.features[name, kind],
            study.recipe(name, kind),
            responses,
            [*runs.values()],
            {story: analysis.words[story] for story in runs},
            study.protocol(HeldOutStory.name, subject),
            study.ridge.delays,
            own.voxels,
            study.mirror,
        )
        decoder, words = add(training).output, analysis.words[tested.story]
        for timing in own.timing:
            times = words if timing == "true" else None
            stem, read = tested.story + TRUE_TIMES * bool(times), (responses, tested)
            text = DecodeText(
                results, record, subject, stem, decoder, *read, times, search, study.mirror
            )
            job = ScoreText(
                results, scorer, subject, timing, add(text).output, words, *read, own.nulls
            )
            scored.append(add(job).outputs)
    tables = add(TextTables(results, scored, drawn, own.nulls, Path(own.scorer).name))
    return [record, scorer, *tables.outputs]
