"""Words written in each format that aligners and public datasets use, by plain writers."""

import json

import pandas as pd


def intervals(words):
    """With an empty one for each pause."""
    end = 0
    for word, onset, offset in words:
        yield from [("", end, onset)] * (onset > end)
        yield word, onset, (end := offset)


def long_textgrid(tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", "xmax = 9999"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, own) in enumerate(tiers.items(), start=1):
        lines += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{name}"', "xmin = 0"]
        lines += ["xmax = 9999", f"intervals: size = {len(own := list(own))}"]
        for n, (text, start, end) in enumerate(own, start=1):
            lines += [f"\tintervals [{n}]:", f"\t\txmin = {start}", f"\t\txmax = {end}"]
            lines += ['\t\ttext = "{}" '.format(text.replace('"', '""'))]
    return "\n".join(lines)


def phones(words):
    return [
        (p, a + n * (b - a) / 2, b - (1 - n) * (b - a) / 2)
        for _, a, b in words
        for n, p in enumerate("tA")
    ]


def table(rows, columns=None, separator=",", **options):
    frame = pd.DataFrame(list(rows), columns=columns and columns.split(";"))
    return frame.to_csv(sep=separator, header=bool(columns), **{"index": False} | options)


def by_tr(words):
    rows = []
    for tr in range(int(words[-1][1] / 1.49) + 1):
        own = [(w, a, round(b - a, 6)) for w, a, b in words if int(a / 1.49) == tr]
        texts, onsets, durations = ([word[n] for word in own] for n in range(3))
        rows.append([" ".join(texts), texts, onsets, durations])
    return table(rows, "text_per_tr;words_per_tr;onsets_per_tr;durations_per_tr", "\t")


def by_token(words):
    rows = [
        (n, w, a, b, w[k:][:3]) for n, (w, a, b) in enumerate(words) for k in range(0, len(w), 3)
    ]
    return table(rows, "word_idx;word;start;end;token", "\t", index=True)


def pieces(words):
    for word, onset, offset in words:
        if len(word) < 5:
            yield f" {word}", onset, offset
        else:
            yield from [(f" {word[:3]}", onset, offset - 0.01), (word[3:], offset - 0.01, offset)]


def records(words, key="word"):
    return [{key: word, "start": onset, "end": offset, "score": 1} for word, onset, offset in words]


def segments(words, inner):
    parts = [words[n:][:7] for n in range(0, len(words), 7)]
    return [
        {"start": own[0][1], "end": own[-1][2], "text": " ".join(w for w, *_ in own), "tokens": [5]}
        | inner(own)
        for own in parts
    ]


def whisper_cpp(words):
    def record(text, onset, offset):
        return {"text": text, "offsets": {"from": round(1000 * onset), "to": round(1000 * offset)}}

    tokens = [record(*own) for own in [("[_BEG_]", 0, 0), *pieces(words), ("[_TT_9]", 0, 0)]]
    whole = record(" ".join(w for w, *_ in words), 0, words[-1][2]) | {"tokens": tokens}
    return {"result": {"language": "en"}, "transcription": [whole]}


def as_json(make):
    return lambda words: json.dumps(make(words))


def in_ms(words):
    return [(w, round(1000 * a), round(1000 * b)) for w, a, b in words]


def on_clock(seconds):
    return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}"


FORMATS = {
    "plain.tsv": lambda ws: table(ws, "word;onset;offset", "\t"),
    "named.csv": lambda ws: table(ws, "Word;word_onset;word_offset"),
    "camel.csv": lambda ws: table(ws, "Text;startTime;endTime", ";", decimal=","),
    "milliseconds.csv": lambda ws: table(in_ms(ws), "word;start (ms);end_ms"),
    "clock.csv": lambda ws: table(
        [(w, on_clock(a), on_clock(b)) for w, a, b in ws], "word;begin;stop"
    ),
    "events.tsv": lambda ws: table([(a, b - a, w) for w, a, b in ws], "onset;duration;word", "\t"),
    "r.txt": lambda ws: table(ws, "word;onset;offset", " ", index=True, index_label=False),
    "german.csv": lambda ws: table(ws, "Wort;Beginn;Ende"),
    "gentle.csv": lambda ws: table([(w, "<unk>" * (len(w) > 5) or w, a, b) for w, a, b in ws]),
    "audacity.txt": lambda ws: "".join(f"{a:f}\t{b:f}\t{w}\n\\\t80\t900\n" for w, a, b in ws),
    "kaldi.ctm": lambda ws: ";; 2 passes\n" + "".join(f"f A {a} {b - a} {w} 1\n" for w, a, b in ws),
    "kaldi.txt": lambda ws: "".join(f"tale 1 {a} {b - a:.3f} {w} 0.98\n" for w, a, b in ws),
    "montreal.csv": lambda ws: table(
        [
            (a, b, w, kind, "A")
            for kind, own in {"words": ws, "phones": phones(ws)}.items()
            for w, a, b in own
        ],
        "Begin;End;Label;Type;Speaker",
    ),
    "tokens.tsv": by_token,
    "trs.tsv": by_tr,
    "long.TextGrid": lambda ws: long_textgrid({"phone": phones(ws), "word": intervals(ws)}),
    "maus.TextGrid": lambda ws: long_textgrid({"KAN-MAU": ws, "ORT-MAU": ws, "MAU": phones(ws)}),
    "speakers.TextGrid": lambda ws: long_textgrid(
        {
            "A - words": intervals(ws[::2]),
            "A - phones": phones(ws),
            "B - words": intervals(ws[1::2]),
        }
    ),
    "ids.TextGrid": lambda ws: long_textgrid(
        {"story": intervals((f"{w} / 1.{n}", a, b) for n, (w, a, b) in enumerate(ws))}
    ),
    "whisper.json": as_json(
        lambda ws: {"segments": segments(ws, lambda own: {"words": records(pieces(own))})}
    ),
    "timestamped.json": as_json(
        lambda ws: {"segments": segments(ws, lambda own: {"words": records(own, "text")})}
    ),
    "api.json": as_json(
        lambda ws: {"segments": segments(ws, lambda own: {}), "words": records(ws)}
    ),
    "pipeline.json": as_json(
        lambda ws: {"text": "", "chunks": [{"text": w, "timestamp": t} for w, *t in pieces(ws)]}
    ),
    "cpp.json": as_json(whisper_cpp),
    "list.json": as_json(records),
}
