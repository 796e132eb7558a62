import pytest

from fakes import ROOT
from lexicortex.datasets.sources import Sources
from lexicortex.errors import InputError
from lexicortex.settings import parse_settings

PUBLIC = {"source": "ds003020", "subjects": ["UTS01"], "stories": ["wheretheressmoke"]}


def locate(dataset=None, **changes):
    config = {"name": "s", "dataset": PUBLIC | (dataset or {}), "models": []} | changes
    return Sources(parse_settings(config))


def test_downloads_only_what_the_study_reads():
    paths = [d.path for d in locate({"anatomy": {"enabled": False}}).downloads.values()]
    assert paths == [
        "derivative/TextGrids/wheretheressmoke.TextGrid",
        "derivative/preprocessed_data/UTS01/wheretheressmoke.hf5",
    ]


@pytest.mark.parametrize(("subject", "suffix"), [("UTS01", "gii"), ("UTS02", "npz")])
def test_plans_the_published_surfaces(subject, suffix):
    sources = locate({"subjects": [subject]})
    files = sources.anatomy[subject]
    assert files.mask.endswith(f"{subject}/transforms/{subject}_auto/mask_thick.nii.gz")
    assert {f"surfaces/flat_lh.{suffix}", "overlays.svg"} <= set(files.pycortex)
    assert (files.order, set(files.paths) <= set(sources.downloads)) == ("pycortex", True)
    assert locate({"subjects": ["UTS04"]}).anatomy == {}


def test_finds_a_component_file_in_either_folder():
    sources = locate({"source": "lebel-pcs", "stories": ["fromboyhoodtofatherhood", "buck"]})
    assert [scan.name.split("/")[-2] for scan in sources.scans["UTS01"].values()] == [
        "test",
        "train",
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dataset": {"subjects": ["uts01"]}}, "dataset.subjects.*Did you mean 'UTS01'"),
        ({"dataset": {"stories": ["wherethersmoke"]}}, "Did you mean 'wheretheressmoke'"),
        ({"mirror": str(ROOT / "resuorces")}, "mirror: .*Did you mean 'resources'"),
        ({"dataset": {"words": f"{ROOT}/confg/{{story}}.tsv"}}, "dataset.words: .*mean 'config'"),
        ({"models": ["./no/such"]}, "models: .*does not exist"),
    ],
)
def test_a_wrong_name_or_path_gets_a_suggestion(changes, message):
    with pytest.raises(InputError, match=message):
        locate(**changes)


@pytest.mark.parametrize("folder", ["derivative", "derivatives"])
def test_reads_a_local_copy_and_names_unfetched_files(tmp_path, folder):
    grid = tmp_path / folder / "TextGrids/wheretheressmoke.TextGrid"
    scan = tmp_path / folder / "preprocessed_data/UTS01/wheretheressmoke.hf5"
    for path in (grid, scan):
        path.parent.mkdir(parents=True)
    grid.write_text("/annex/objects/MD5E-s998492--f0b4.TextGrid\n")
    scan.symlink_to("../../../.git/annex/objects/xx/MD5E-s1--0.hf5")
    with pytest.raises(InputError, match=r"(?s)datalad get .*TextGrid.*datalad get .*hf5"):
        locate({"root": str(tmp_path)})

    for path in (grid, scan):
        path.unlink()
        path.write_text("content")
    sources = locate({"root": str(tmp_path)})
    assert (sources.scans["UTS01"]["wheretheressmoke"].name, sources.downloads) == (str(scan), {})
