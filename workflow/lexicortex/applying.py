"""The commands ``predict`` and ``decode``. Heavy imports wait until one of them runs."""

import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from lexicortex.errors import InputError

if TYPE_CHECKING:
    from lexicortex.prediction.stimulus import Stimulus
    from lexicortex.study import Study

N_SHOWN = 10


def add_arguments(name: str, command: ArgumentParser) -> None:
    add = command.add_argument
    add("--subject", help="may be left out if there is one")
    if name == "decode":
        add("scan", nargs="+", type=Path, help="one run's file, or its two hemispheres' files")
        add("--confounds", type=Path, help="the run's table, if the study regresses any out")
        add("--array", help="the name of the responses, in a file of several arrays")
        add("--output", type=Path, default=Path("decoded.tsv"), help="default: decoded.tsv")
        return
    add("--text", help="the text itself, which gets simulated times")
    add("--text-file", type=Path, help="the same, in a file")
    add("--words", type=Path, help="a file of words with their times")
    add("--audio", type=Path, help="it is transcribed if need be")
    add("--features", nargs=2, action="append", default=[], metavar=("NAME", "FILE"))
    add("--target", help="a parcel, a region or a column from 0: show what drives it")
    add("--model", help="as in gpt2/hs; default: that of the maps")
    add("--mapping", help="default: the first")
    add("--protocol", help="default: the strictest")
    add("--output", type=Path, default=Path("prediction"), help="a new folder; default: prediction")


def predict(study: Study, options: Namespace) -> None:
    """With a target, the stimulus is the corpus to search, and by default the study's stories."""
    from lexicortex.prediction.files import write_prediction, write_target

    folder, (model, _, kind) = _new(options.output), (options.model or "").partition("/")
    how = {"mapping": options.mapping, "protocol": options.protocol}
    encoder = study.encoder(options.subject, model or None, kind or None, **how)
    stimulus, target = _stimulus(options), options.target
    if target is None:
        if stimulus is None:
            raise InputError("Give --text, --text-file, --words, --audio or --target.")
        if stimulus.seconds < encoder.shortest:
            print("This stimulus is short, so its responses are those above silence.")
        paths = write_prediction(folder, encoder, encoder.predict(stimulus))
    else:
        chosen = int(target) if target.isdecimal() and target not in encoder.regions else target
        response = encoder.response(chosen)
        phrases = encoder.phrases(chosen, {"given": stimulus} if stimulus else study.stories())
        for title, own in {"most": phrases[:N_SHOWN], "least": phrases[::-1][:N_SHOWN]}.items():
            lines = (f"  {row.drive:+.2f}  {row.phrase}" for row in own.itertuples())
            print(f"What drives {target} {title}:", *lines, sep="\n")
        paths = write_target(folder, target, response, phrases, bool(encoder.facts["simulated"]))
    if encoder.facts["simulated"]:
        print("This model was fitted on simulated data.")
    print(*(f"Wrote {path}" for path in paths), sep="\n")


def decode(study: Study, options: Namespace) -> None:
    from lexicortex.storage.tsv import write_tsv

    path, how = _new(options.output), {"confounds": options.confounds, "array": options.array}
    write_tsv(text := study.decode(*options.scan, subject=options.subject, **how), path)
    print(textwrap.fill(" ".join(text.word), 100))
    print("\nThis is the gist at best. A scan of anything gives fluent text, even of noise.")
    print(f"Wrote {path}")


def _stimulus(options: Namespace) -> Stimulus | None:
    from lexicortex.errors.presence import check_fetched
    from lexicortex.prediction.stimulus import Stimulus
    from lexicortex.storage.delimited import read_text

    if (text := options.text) and options.text_file:
        raise InputError("Give --text or --text-file, and not both.")
    if options.text_file:
        check_fetched(options.text_file)
        text = read_text(options.text_file)
    elif text and text.lower().endswith((".txt", ".md")) and " " not in text:
        raise InputError(f"--text takes the text itself. For {text}, use --text-file.")
    if text is None and not (options.words or options.audio):
        return None
    return Stimulus.of(text, options.words, options.audio, dict(options.features))


def _new(path: Path) -> Path:
    if path.is_file() or (path.is_dir() and any(path.iterdir())):
        raise InputError(f"{path} is there already. Remove it, or choose another --output.")
    return path


COMMANDS = {"predict": predict, "decode": decode}
