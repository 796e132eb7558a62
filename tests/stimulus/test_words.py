import json

import pandas as pd
import parselmouth
import pytest
from parselmouth.praat import call

from lexicortex.errors import InputError
from lexicortex.stimulus import Timing, read_words
from lexicortex.stimulus.textgrid import write_textgrid
from lexicortex.storage.tsv import write_tsv

EXPECTED = [("One", 0.5, 1.0), ("two", 1.25, 2.0)]


def read(tmp_path, text, name="words.tsv"):
    (tmp_path / name).write_bytes(text.encode())
    return list(read_words(tmp_path / name).itertuples(index=False, name=None))


@pytest.mark.parametrize(
    "text",
    [
        "word\tonset\toffset\nOne\t0.5\t1\ntwo\t1.25\t2\n",
        "\ufeffWord,Onset,Offset\r\nOne,0.5,1\r\n,,\r\n\r\ntwo ,1.25,2",
        "The word, onset and offset of each\n\nWORD;ONSET (s);OFFSET (s)\nOne;0,5;1\ntwo;1,25;2\n",
        'end, start, speaker, text\n2, 1.25, a, "two"\n1, 0.5, b, "One"\n',
        "word,onset,offset\nOne,0.5,1\ntwo,1.25,2\nTotal,1.75,3\n",
        "word   onset offset\nOne    0.5   1\ntwo    1.25  2\n",
        "word\tonset\toffset\nsp\t0\t0.5\nOne\t0.5\t1\n{LS)\t1\t1.1\n(BR}\t1.1\t1.2\n"
        "\t1.2\t1.25\ntwo\t1.25\t2\n{CG} \t2\t3\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


def test_awkward_words_survive(tmp_path):
    awkward = ["null", "NA", "nan", "1990", '"', "it's", '"so', "naïve", "#1", "br", "True"]
    rows = "".join(f"{word}\t{i}\t{i + 1}\n" for i, word in enumerate(awkward))
    assert [row[0] for row in read(tmp_path, f"word\tonset\toffset\n{rows}")] == awkward
    words = read_words(tmp_path / "words.tsv")
    words.to_csv(tmp_path / "quoted.csv")
    write_textgrid(words, tmp_path / "words.TextGrid")
    for name in ("quoted.csv", "words.TextGrid"):
        pd.testing.assert_frame_equal(read_words(tmp_path / name), words)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,0,1\nb,,2", "line 3: 'b' has the times"),
        ("a,0,5,1,25", "line 2: found 5 cells"),
        ('a,999.5,1000\nb,"1,234","1,235"', "line 3"),
        ("a,10,0.3", "not its duration"),
        ("a,nan,1", "needs an onset"),
        ("a,0,300\nb,300,550\nc,600,900", "milliseconds"),
        ("sp,0,1", "holds no words"),
    ],
)
def test_names_what_is_wrong(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"word,onset,offset\n{rows}")


def test_names_a_missing_header_and_a_missing_tier(tmp_path, words):
    with pytest.raises(InputError, match="no header"):
        read(tmp_path, "a,0,1")
    write_textgrid(words, tmp_path / "good.TextGrid")
    renamed = (tmp_path / "good.TextGrid").read_text().replace('Tier"\n"word"', 'Tier"\n"phone"')
    with pytest.raises(InputError, match=r"tiers \['phone'\]"):
        read(tmp_path, renamed, "bad.TextGrid")


@pytest.mark.parametrize("form", ["text", "short text", "chronological text"])
def test_every_form_of_textgrid(tmp_path, words, form):
    write_textgrid(words, tmp_path / "ours.TextGrid")
    grid = parselmouth.read(str(tmp_path / "ours.TextGrid"))
    call(grid, f"Save as {form} file", str(tmp_path / "praat.TextGrid"))
    pd.testing.assert_frame_equal(read_words(tmp_path / "praat.TextGrid"), words)


def test_the_real_story(real_textgrid, mirror):
    words = read_words(real_textgrid, lowercase=True)
    bins = Timing(2, 10).bin(words)
    assert len(words) == 1836
    assert " ".join(bins[0]) == "i had no shoes"
    assert sum(map(len, bins[:291])) == 1809
    table = read_words(mirror / "words/wheretheressmoke.tsv", lowercase=True)
    pd.testing.assert_frame_equal(table, words, atol=1e-4)


def test_bids_events_give_a_duration_and_hold_other_events(tmp_path):
    rows = ["onset\tduration\ttrial_type\tword", "0\tn/a\tcue\tn/a", "0.5\t0.5\tword\tOne"]
    assert read(tmp_path, "\n".join([*rows, "1.25\t0.75\tword\ttwo"])) == EXPECTED


def test_whisperx_numerals_get_the_time_between_their_neighbours(tmp_path):
    timed = [{"word": " In", "start": 1, "end": 2}, {"word": "19"}, {"word": "90"}]
    timed += [{"word": "we", "start": 4, "end": 5, "score": 1}, {"word": "2"}]
    text = json.dumps({"segments": [{"start": 1, "end": 6, "text": "", "words": timed}]})
    expected = [("In", 1, 2), ("19", 2, 3), ("90", 3, 4), ("we", 4, 5), ("2", 5, 6)]
    assert read(tmp_path, text, "w.json") == expected
    with pytest.raises(InputError, match="--word_timestamps True"):
        read(tmp_path, '{"segments": [{"start": 0, "end": 1, "text": "Hi"}]}', "w.json")
    with pytest.raises(InputError, match="not the JSON of Whisper"):
        read(tmp_path, "[1]", "w.json")


def test_a_draft_is_safe_in_a_spreadsheet_and_reads_back(tmp_path):
    words = pd.DataFrame(
        {"word": ["=1+1", "-ish", '"So,'], "onset": [0.0, 1, 2], "offset": [1.0, 2, 3]}
    )
    paths = [tmp_path / name for name in ("a.tsv", "a.TextGrid")]
    write_tsv(words.assign(flags=["gap", "", "doubtful gap"]), paths[0])
    write_textgrid(words, paths[1])
    assert "\n'=1+1\t" in paths[0].read_text()
    for path in paths:
        pd.testing.assert_frame_equal(read_words(path), words)
