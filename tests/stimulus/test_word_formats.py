"""Word files as labs have them."""

import json

import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from fakes import demo_words
from lexicortex.errors import InputError
from lexicortex.stimulus import read_words
from lexicortex.stimulus.word_file import WordFile
from word_formats import FORMATS, intervals, long_textgrid, records, table

VOCABULARY = sorted({*demo_words().word, "naïve", "it's", "so,", "null", "1990", "渡船", "x-ray"})
SIX = [("the", 0.5, 0.7), ("ferry", 0.7, 1.2), ("left", 1.2, 1.6)]
SIX += [("at", 2.1, 2.2), ("nine", 2.2, 2.7), ("sharp", 2.7, 3.2)]
LATER = [(word, onset + 4, offset + 4) for word, onset, offset in SIX]
HEADER = "word;onset;offset"


def story(seed, n_words):
    rng = np.random.default_rng(seed)
    steps = np.column_stack([rng.choice([0, 0, 0, 0.4], n_words), rng.uniform(0.15, 0.6, n_words)])
    times = (steps.cumsum() + rng.uniform(0, 50)).round(2).reshape(-1, 2).tolist()
    return [(str(w), *own) for w, own in zip(rng.choice(VOCABULARY, n_words), times, strict=True)]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")

    def save(text, name="words.csv"):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return folder / name

    return save


def assert_words(found, expected):
    assert list(found.word) == [word for word, *_ in expected]
    np.testing.assert_allclose(found[["onset", "offset"]], [t for _, *t in expected], atol=1e-6)


@pytest.mark.parametrize("name", FORMATS)
@given(st.integers(0, 10_000), st.integers(6, 60))
def test_what_is_written_is_read_back(saved, name, seed, n_words):
    words = story(seed, n_words)
    assert_words(read_words(saved(FORMATS[name](words), name)), words)


@pytest.mark.parametrize("name", FORMATS)
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.text('"[]{},:.-1e \t\n', max_size=3)),
        max_size=3,
    )
)
def test_a_damaged_file_gives_words_in_order_or_a_clear_error(saved, name, edits):
    text = FORMATS[name](SIX)
    for share, n_cut, put in edits:
        at = int(share * len(text))
        text = text[:at] + put + text[at + n_cut :]
    try:
        words = read_words(saved(text, name))
    except InputError as error:
        assert name in str(error)
    else:
        assert words.onset.is_monotonic_increasing and (words.offset >= words.onset).all()


@pytest.mark.parametrize("form", ["text", "short text", "chronological text"])
def test_what_praat_saves_in_utf_16_with_a_tier_of_points(saved, form):
    words = [("naïve", 0.1, 0.4), ('"so"!', 0.4, 0.5), *SIX]
    grid = call("Create TextGrid", 0, 4, "bell words notes", "bell")
    call(grid, "Insert point", 1, 1.0, "ding 2")
    for boundary in sorted({time for _, *times in words for time in times}):
        call(grid, "Insert boundary", 2, boundary)
    for word, onset, _ in words:
        call(grid, "Set interval text", 2, call(grid, "Get interval at time", 2, onset), word)
    call(grid, f"Save as {form} file", str(path := saved("", "praat.TextGrid")))
    assert path.read_bytes()[:2] == b"\xfe\xff" and parselmouth.read(str(path))
    assert_words(read_words(path), words)


def test_no_interval_hides_a_word_and_the_changes_are_counted(saved):
    odd = [("the", 0.5, 0.7), ("sp", 0.7, 0.7), ("a", 0.7, 0.7), ("ferry\n", 0.7, 1.2)]
    odd += [("#", 1.2, 1.19), ("left", 1.3, 1.29), ("<unk>", 1.6, 2), ("at", 21, 2.2), *SIX[4:]]
    reading = WordFile(saved(long_textgrid({"words": odd}), "odd.TextGrid")).reading()
    expected = [SIX[0], ("a", 0.7, 0.7), SIX[1], ("left", 1.3, 1.3), ("at", 1.3, 2.2), *SIX[4:]]
    assert_words(reading.words, expected)
    assert (
        str(reading) == "7 words read, 3 markers dropped, 2 words timed by neighbours; tier 'words'"
    )


def test_words_without_times_share_the_gap_or_lie_next_to_the_ends(saved):
    rows = [("So", "", "", ""), ("the", "the", 0.5, 0.7), ("old", "", "", ""), ("red", "", "", "")]
    rows += [(w, w, a, b) for w, a, b in SIX[2:]] + [("today", "", "", "")]
    reading = WordFile(saved(table(rows))).reading()
    placed = [("So", 0.2, 0.5), SIX[0], ("old", 0.7, 0.95), ("red", 0.95, 1.2)]
    assert_words(reading.words, [*placed, *SIX[2:], ("today", 3.2, 3.5)])
    assert reading.n_placed == 4


def test_a_segment_that_was_not_aligned_spreads_its_words(saved):
    lost = {"start": 3.5, "end": 4.1, "text": " 19 90", "words": []}
    parts = [{"words": records(SIX)}, lost, {"words": records(LATER)}]
    text = json.dumps({"segments": parts, "word_segments": records(SIX + LATER)})
    reading = WordFile(saved(text, "x.json")).reading()
    assert_words(reading.words, [*SIX, ("19", 3.5, 3.8), ("90", 3.8, 4.1), *LATER])
    assert reading.n_placed == 2


def test_a_word_said_twice_is_not_taken_for_two_tokens(saved):
    twice = [("no", 0.1, 0.1), ("no", 0.1, 0.1), ("no", 0.2, 0.3), ("no", 0.3, 0.4), *SIX]
    assert_words(read_words(saved(table(twice, HEADER))), twice)


def test_onsets_alone_give_each_word_the_time_until_the_next(saved):
    words = read_words(saved(table([own[:2] for own in SIX + LATER], "word;time")))
    np.testing.assert_allclose(words.offset[:6], [0.7, 1.2, 2.1, 2.2, 2.7, 3.7])


def test_passages_and_added_rows_are_no_sections(saved):
    rows = [(*own, n // 3) for n, own in enumerate(SIX + LATER)]
    assert_words(read_words(saved(table(rows, f"{HEADER};segment"))), SIX + LATER)
    words = story(0, 60)
    assert_words(read_words(saved(table(words[1::2] + words[::2], HEADER))), words)


def test_a_line_break_in_a_quoted_cell_ends_no_row_and_lone_marks_join_none(saved):
    rows = [("said,\n\nslowly", *own) for own in SIX]
    assert_words(read_words(saved(table(rows, f"note;{HEADER}") + "```\n")), SIX)
    quoted = 'word\tonset\toffset\n"so\t0\t1\nlong"\t1\t2\n'
    assert_words(read_words(saved(quoted)), [('"so', 0, 1), ('long"', 1, 2)])


def test_the_times_of_a_words_sentence_are_not_its_own(saved):
    rows = [(0.5, 3.2, *own) for own in SIX]
    assert_words(read_words(saved(table(rows, "start;end;word;word_start;word_end"))), SIX)


OTHERS = [(word.upper(), onset + 0.03, offset + 0.03) for word, onset, offset in SIX]
IN_SECTIONS = [(*own, n) for n, words in enumerate([OTHERS, SIX], start=1) for own in words]
AMBIGUOUS = {
    "sections.csv": (table(IN_SECTIONS, f"{HEADER};Section"), "2 sections", {"section": "02"}),
    "unnamed.csv": (
        table(IN_SECTIONS, f"{HEADER};Teil"),
        "start again at 'the'",
        {"columns": {"section": "teil"}, "section": 2},
    ),
    "samples.wrd": (
        table([(int(a * 16_000), int(b * 16_000), w) for w, a, b in SIX], None, " "),
        "word_format",
        {"unit": 16_000},
    ),
    "ms.csv": (
        table([(w, 1000 * a, 1000 * b) for w, a, b in SIX], HEADER),
        "milliseconds",
        {"unit": "ms"},
    ),
    "durations.csv": (
        table([(w, a, b - a) for w, a, b in SIX], HEADER),
        "not its duration",
        {"columns": {"duration": "offset"}},
    ),
    "two clocks.csv": (
        table([(a + 9, b + 9, w, a, b) for w, a, b in SIX]),
        "word_format.columns",
        {"columns": {"word": 3, "onset": 4, "offset": 5}},
    ),
    "versions.TextGrid": (
        long_textgrid({"auto words": OTHERS, "final words": SIX}),
        "word_format.tier",
        {"tier": "Final words"},
    ),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_an_ambiguous_file_is_refused_until_a_setting_chooses(saved, name):
    text, message, choice = AMBIGUOUS[name]
    with pytest.raises(InputError, match=message):
        read_words(saved(text, name))
    assert_words(read_words(saved(text, name), **choice), SIX)


GRID = long_textgrid({"words": intervals(SIX)})
REFUSED = {
    "lines.csv": (table([("the ferry left", 0, 2), ("at nine sharp", 2, 4)], HEADER), "sentences"),
    "chinese.csv": (table([("渡船九点整离开了码头没有人挥手", 0, 4)], HEADER), "sentences"),
    "whisper.tsv": ("start\tend\ttext\n500\t3200\tthe ferry left at nine\n", "sentences"),
    "film.vtt": ("WEBVTT\n\n00:00.500 --> 00:03.200\nthe ferry\n", "subtitles.*transcripts"),
    "story.txt": ("The ferry left at 9.\nNobody waved.\n", "Text without times"),
    "phones.csv": (table([("AH", n / 12, n / 12 + 0.08) for n in range(40)], HEADER), "phones"),
    "conditions.tsv": (
        table([(n, 0.5, "ab"[n % 2]) for n in range(40)], "onset;duration;trial_type"),
        "no header",
    ),
    "note.csv": (table(SIX, HEADER) + "Checked by ear,,\n", "line 8"),
    "end.csv": (table(SIX, HEADER) + "END\n", "line 8"),
    "first.csv": (table(SIX + LATER).replace("0.5", "#REF!", 1), "line 1"),
    "latin.csv": (table([("naïve", 0, 1)], HEADER).encode("latin-1"), "UTF-8"),
    "gbk.TextGrid": (GRID.replace("ferry", "渡船").encode("gbk"), "UTF-8"),
    "count.TextGrid": (GRID.replace("size = 8", "size = 4"), "the 8 intervals"),
    "class.TextGrid": (GRID.replace('"words"', '"IntervalTier" "words"'), "interval"),
    "cut.TextGrid": (GRID[:-60], "interval"),
    "quote.TextGrid": (GRID.replace('"left"', '"le"ft"'), "interval"),
    "binary.TextGrid": (b"ooBinaryFile\x08TextGrid", "save it as a text file"),
    "lists.tsv": (FORMATS["trs.tsv"](SIX).replace("0.7, ", ""), "line 2.*as many times"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_cause(saved, name):
    text, message = REFUSED[name]
    with pytest.raises(InputError, match=message):
        read_words(saved(text, name))


def test_the_real_files_of_alice(mirror):
    (grid,) = mirror.glob("alice/alice_stim_shared/*.TextGrid")
    assert len(read_words(grid)) == 2127
    with pytest.raises(InputError, match="12 sections"):
        read_words(sections := mirror / "alice/eeg/AliceChapterOne-EEG.csv")
    assert len(read_words(sections, section=12)) == 137
