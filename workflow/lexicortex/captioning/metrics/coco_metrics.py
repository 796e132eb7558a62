"""BLEU, METEOR 1.5, ROUGE-L and CIDEr as BrainHub computes them: pycocoevalcap, on PTB tokens."""

import subprocess
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer import ptbtokenizer


class CocoMetrics:
    """Keeps METEOR's Java process, which is slow to start, and what has been tokenised."""

    def __init__(self) -> None:
        self._tokens: dict[str, str] = {}

    @cached_property
    def _meteor(self) -> Any:
        return Meteor()

    def __call__(
        self, captions: Sequence[str], references: Sequence[Sequence[str]]
    ) -> Iterator[tuple[str, float, Sequence[float]]]:
        """Each metric's name, its value over all the images, and its value for each."""
        texts = {*captions, *(text for own in references for text in own)}
        if new := sorted(texts - self._tokens.keys()):
            self._tokens.update(zip(new, ptb_tokenize(new), strict=True))
        truth = {i: [self._tokens[text] for text in own] for i, own in enumerate(references)}
        said = {i: [self._tokens[text]] for i, text in enumerate(captions)}
        names = (f"bleu{n}" for n in range(1, 5))
        yield from zip(names, *Bleu(4).compute_score(truth, said, verbose=0), strict=True)
        for name, metric in (("meteor", self._meteor), ("rouge_l", Rouge()), ("cider", Cider())):
            value, each = metric.compute_score(truth, said)
            yield name, value, each


def ptb_tokenize(texts: Sequence[str]) -> list[str]:
    """Run pycocoevalcap's tokeniser as it does, but through a pipe.

    Its own wrapper writes into the installed package, which a shared environment forbids, and
    pairs captions with the wrong images after one that holds a carriage return.
    """
    jar = Path(ptbtokenizer.__file__).with_name(ptbtokenizer.STANFORD_CORENLP_3_4_1_JAR)
    command = ["java", "-cp", str(jar), "edu.stanford.nlp.process.PTBTokenizer"]
    lines = "".join(" ".join(text.split()) + "\n" for text in texts)
    run = subprocess.run(
        [*command, "-preserveLines", "-lowerCase"],
        input=lines,
        capture_output=True,
        encoding="utf-8",
    )
    if run.returncode or len(tokens := run.stdout.splitlines()) != len(texts):
        raise RuntimeError(f"The PTB tokeniser did not give a line for each caption. {run.stderr}")
    marks = ptbtokenizer.PUNCTUATIONS
    return [" ".join(w for w in line.rstrip().split(" ") if w not in marks) for line in tokens]
