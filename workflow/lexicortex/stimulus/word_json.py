"""Words in JSON, as Whisper, its relatives and other recognisers nest them."""

import json
from math import isnan, nan
from typing import Any

from lexicortex.errors import InputError
from lexicortex.stimulus.labels import Label, as_time, is_marker
from lexicortex.stimulus.word_file import WordFile
from lexicortex.storage.delimited import read_text

PARTS = ["segments", "words", "word_segments", "tokens", "chunks", "transcription"]
PARTS += ["result", "results", "channels", "alternatives"]
TEXT = ("word", "text", "alignedWord")
TIMES = (
    ("start", "end"),
    ("onset", "offset"),
    ("start_time", "end_time"),
    ("startTime", "endTime"),
)


def read_word_json(file: WordFile) -> tuple[list[Label], list[str]]:
    text = read_text(file.path)
    try:
        labels = _labels(json.loads(text), file)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{file.path} is not the JSON of Whisper or a relative, with a text, a start and an "
            f"end for each word ({error})."
        ) from error
    if labels and all(label.borrowed or isnan(label.onset) for label in labels):
        raise InputError(
            f"{file.path} has no word times. Run Whisper with --word_timestamps True, or give the "
            "text and the audio as dataset.transcripts."
        )
    return labels, []


def _labels(node: Any, file: WordFile, *, is_passage: bool = False) -> list[Label]:
    """The innermost records that have times. A passage without any gives its text's words."""
    if isinstance(node, list):
        return _joined([own for item in node for own in _labels(item, file, is_passage=is_passage)])
    if not isinstance(node, dict):
        raise TypeError(f"found {node!r:.40} where a word or a segment should be")
    text = next((node[key] for key in TEXT if node.get(key) is not None), None)
    onset, offset = _times(node, file)
    # Passages and words may lie side by side, and then the words have more times of their own.
    found = [
        _labels(node[key][:1] if key == "alternatives" else node[key], file, is_passage=passage)
        for key in PARTS
        if _has_records(node.get(key))
        for passage in [key == "segments"]
    ]
    labels = max(found, key=_count_timed, default=[])
    # whisper.cpp lists each word's tokens, with or without times.
    if not (_count_timed(labels) or is_passage or text is None or isnan(onset)):
        labels = []
    if not labels and text is not None:
        if not is_passage:
            return [Label(str(text), onset, offset)]
        labels = [Label(word, borrowed=True) for word in str(text).split()]
    if not (labels or isnan(onset) or any(key in node for key in PARTS)):
        raise ValueError(f"found no text among {list(node)[:10]}")
    if labels and isnan(labels[0].onset):
        labels[0] = labels[0]._replace(onset=onset, borrowed=True)
    if labels and isnan(labels[-1].offset):
        labels[-1] = labels[-1]._replace(offset=offset, borrowed=True)
    return labels


def _has_records(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict)


def _count_timed(labels: list[Label]) -> int:
    return sum(not (label.borrowed or isnan(label.onset)) for label in labels)


def _times(record: dict[str, Any], file: WordFile) -> tuple[float, float]:
    pairs = [(record.get(start), record.get(end)) for start, end in TIMES if start in record]
    unit = "s"
    if isinstance(record.get("timestamp"), list):  # transformers' pipeline
        pairs.append(tuple(record["timestamp"]))
    if isinstance(offsets := record.get("offsets"), dict) and not pairs:  # whisper.cpp
        pairs, unit = [(offsets.get("from"), offsets.get("to"))], "ms"
    start, end = pairs[0] if pairs else (nan, nan)
    onset, offset = as_time(str(start)), as_time(str(end))
    if onset is None or offset is None:
        raise ValueError(f"found the times {start!r:.40} and {end!r:.40}")
    return onset * file.seconds(unit), offset * file.seconds(unit)


def _joined(labels: list[Label]) -> list[Label]:
    """Where a space starts each word, a piece without one goes on from the word before it."""
    texts = [label.text for label in labels if not (label.borrowed or _is_special(label))]
    spaced = [text[0].isspace() for text in texts if text.strip()]
    if 3 * sum(spaced) < len(spaced) or not any(spaced):
        return labels
    words = labels[:1]
    for label in labels[1:]:
        is_whole = label.text[:1].isspace() or label.borrowed or _is_special(label)
        if is_whole or _is_special(last := words[-1]):
            words.append(label)
        else:
            words[-1] = last._replace(text=last.text + label.text, offset=label.offset)
    return words


def _is_special(label: Label) -> bool:
    """Only a marker in brackets is one for certain: ``sil`` may go on with ``ent``."""
    return label.text.lstrip().startswith(("[", "<")) and is_marker(label.text)
