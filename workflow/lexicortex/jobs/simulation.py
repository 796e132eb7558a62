"""The jobs that simulate a dataset, in ds003020's layout."""

from pathlib import Path

from lexicortex.datasets.anatomy import MATRICES, REFERENCE, THICK_MASK
from lexicortex.datasets.anatomy_files import SIMULATED_CORTEX, simulated_anatomy
from lexicortex.datasets.run import Run
from lexicortex.datasets.scan_files import VOXELS
from lexicortex.datasets.word_files import TEXTGRID
from lexicortex.jobs.job import Job
from lexicortex.stimulus.word_file import WordFile


class SimulateAnatomy(Job):
    """Lay the simulated voxels over a real cortex."""

    writes = tuple(f"simulated/{SIMULATED_CORTEX}/{p}" for p in (THICK_MASK, MATRICES, REFERENCE))
    priority = 2

    voxels: int

    def run(self) -> None:
        from lexicortex.anatomy.simulation import simulate_grid

        simulate_grid(simulated_anatomy(str(self.output.parents[2])), self.voxels)


class SimulateWords(Job):
    """Give a plain text simulated word times."""

    writes = (f"simulated/{TEXTGRID}",)
    priority = 2

    story: str
    text: Path

    def run(self) -> None:
        from lexicortex.datasets.simulation import pace_words
        from lexicortex.stimulus.textgrid import write_textgrid

        write_textgrid(pace_words(self.text.read_text(encoding="utf-8-sig")), self.output)


class SimulateResponses(Job):
    writes = (f"simulated/{VOXELS}",)
    priority = 2

    scan: Run
    words: WordFile
    mask: Path
    repeats: int
    seed: int

    @property
    def wildcards(self) -> dict[str, str]:
        return {"subject": self.scan.subject, "story": self.scan.story}

    def run(self) -> None:
        from lexicortex.anatomy.simulation import hub_distance
        from lexicortex.datasets.grid import read_mask
        from lexicortex.datasets.simulation import simulate_recording

        simulate_recording(
            self.output,
            self.words.read(),
            self.scan.timing,
            **self.wildcards,
            distance=hub_distance(read_mask(str(self.mask), "pycortex")),
            repeats=self.repeats,
            seed=self.seed,
        )
