"""Choose how a system searches, by CIDEr on the validation images."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import product

import numpy as np
import pandas as pd

from lexicortex.captioning.captioner import Captioner, Search
from lexicortex.captioning.data.image_sets import ImageSet
from lexicortex.captioning.metrics.cider import Cider

RERANK_WEIGHTS = (0.0, 1.0, 3.0, 10.0)


def choose_search(
    captioner: Captioner, validation: ImageSet, beams: Sequence[int], *, try_rescaling: bool
) -> pd.DataFrame:
    """Give the captioner its best search, and list every one that was tried."""
    codes, cider = captioner.encode(validation.responses), Cider(validation.references)
    scores: dict[Search, float] = {}
    for width, rescale in product(sorted(beams), (False, True) if try_rescaling else (False,)):
        found = captioner.candidates(codes, Search(width, rescale, rerank=1))
        each = cider.score_each(found.texts)
        options = [Search(width, rescale)]
        if width > 1:
            weights = RERANK_WEIGHTS if captioner.reranker else (0.0,)
            options += [replace(options[0], per_word=True, rerank=weight) for weight in weights]
        for search in options:
            scores[search] = float(each[np.arange(len(each)), found.best(search)].mean())
    captioner.search = max(scores, key=scores.__getitem__)
    return pd.DataFrame(
        asdict(search) | {"validation_cider": score, "chosen": search == captioner.search}
        for search, score in scores.items()
    )
