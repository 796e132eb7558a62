import pytest

from lexicortex.captioning.data.averaging import average_trials
from lexicortex.captioning.data.image_sets import load_images
from lexicortex.captioning.data.sources import CaptionSources
from lexicortex.captioning.data.stimuli import SPLITS, describe_stimuli, read_stimuli
from lexicortex.settings.captioning import CaptionSettings
from lexicortex.settings.parsing import parse_as
from lexicortex.storage.tsv import write_tsv


@pytest.fixture(scope="session")
def sources_of():
    def find(**dataset):
        config = {"name": "study", "dataset": {"subjects": ["subj02"], **dataset}}
        return CaptionSources(parse_as(CaptionSettings, config))

    return find


@pytest.fixture
def prepare(tmp_path, sources_of):
    """Take one subject from a dataset's files to its sides, as the workflow's rules do."""

    def run(**dataset):
        files = sources_of(**dataset).files["subj02"]
        paths = [tmp_path / f"prepared-{name}.tsv" for name in ("trials", "stimuli")]
        tables = describe_stimuli(files, {"test": 0.1, "validation": 0.1}, 0)
        for table, path in zip(tables, paths, strict=True):
            write_tsv(table, path)
        average_trials(tmp_path / "prepared.h5", files, *map(read_stimuli, paths))
        return {side: load_images(side, paths[1], tmp_path / "prepared.h5") for side in SPLITS}

    return run
