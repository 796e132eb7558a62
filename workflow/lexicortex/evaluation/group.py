"""A group's scores and contrasts, overall and in each region."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from lexicortex.arrays import IntArray
from lexicortex.evaluation.fits import LABELS, ROLES, Fit, FitLabels, read_fit
from lexicortex.evaluation.isc import ceiling
from lexicortex.evaluation.listeners import read_isc
from lexicortex.evaluation.regions import Regions
from lexicortex.features.feature_set import FeatureLabels
from lexicortex.protocols.registry import PROTOCOLS
from lexicortex.statistics.echoes import of_mean
from lexicortex.statistics.groups import Scores, Tally
from lexicortex.statistics.pairs import Contrast
from lexicortex.statistics.permutation import false_discovery_q
from lexicortex.storage.tsv import read_tsv

KEYS = [*LABELS[1:], "metric", "region"]
WITHIN = ["subject", "region", "contrast", "mapping", "protocol"]
RESULTS = ["value", "low", "high", "p", "q"]
OVERALL, CONTRAST = "all", "contrast"
"""The region of a mean over all columns, and the representation of a difference."""
NEEDED = ("r", "r_echoes", "ev")
ISC = FeatureLabels("", "")


@dataclass(frozen=True)
class Listener:
    """One subject under one protocol.

    Attributes
    ----------
    cells : the fit for each seed, by their labels
    isc : the file with all subjects' inter-subject correlations, if any
    """

    cells: Mapping[FitLabels, Sequence[Path]]
    regions: Mapping[str, IntArray]
    isc: Path | None


class Group:
    """The tests of mean r under one held-out protocol. It holds one subject's fits at a time.

    Attributes
    ----------
    rows : the group's tests
    within : each subject's tests of the named contrasts in each region
    """

    def __init__(
        self, subjects: Sequence[Listener], contrasts: Sequence[Contrast], ev_threshold: float
    ) -> None:
        self._contrasts, self._ev_threshold = contrasts, ev_threshold
        self._names = list(dict.fromkeys(name for own in subjects for name in own.regions))
        self.within: list[pd.DataFrame] = []
        tallies: dict[FitLabels, Tally] = {}
        for subject in subjects:
            for labels, own in self._with_contrasts(dict(self._of_subject(subject))).items():
                if (cell := labels._replace(subject="")) not in tallies:
                    tallies[cell] = Tally(len(own.values))
                tallies[cell].add(own)
        self.rows = [self._rows(labels, tally) for labels, tally in tallies.items()]

    def _of_subject(self, subject: Listener) -> Iterator[tuple[FitLabels, Scores]]:
        regions, stories = None, list[str]()
        name = next(iter(subject.cells)).subject
        isc = read_isc(subject.isc, name) if subject.isc else {}
        for labels, paths in subject.cells.items():
            seeds = [read_fit(path, NEEDED) for path in paths]
            if "r_echoes" not in (first := seeds[0].splits[0]):
                continue
            if labels.direction == "decoding":
                yield labels, self._scores(seeds, Regions({}, len(first["r"])))
                continue
            regions = regions or Regions(subject.regions, len(first["r"]), self._names)
            stories = [story for story in dict.fromkeys(seeds[0].stories) if story in isc]
            yield labels, self._scores(seeds, regions)
            if all("ev" in own for own in seeds[0].splits):
                yield labels._replace(voxels="high_ev"), self._scores(seeds, regions, high_ev=True)
        if regions and stories:
            each = [isc[story] for story in stories]
            means = [regions.means(np.vstack([own.values, own.echoes])) for own in each]
            echoes = of_mean([own[1:] for own in means], [1 / len(means)] * len(means))
            values = np.mean([own[0] for own in means], axis=0)
            yield FitLabels(name, ISC, "", labels.protocol), Scores(values, echoes)

    def _scores(self, seeds: Sequence[Fit], regions: Regions, *, high_ev: bool = False) -> Scores:
        each = []
        for own in (own for fit in seeds for own in fit.splits):
            chosen = own["ev"] > self._ev_threshold if high_ev else True
            each.append(regions.means(np.vstack([own["r"], own["r_echoes"]]), chosen))
        stories = seeds[0].stories
        dependence = PROTOCOLS[seeds[0].labels["protocol"]].dependence(len(stories))
        means = np.mean(each, axis=0)
        return Scores(means[0], dependence**0.5 * means[1:], len(stories) / len({*stories}))

    def _with_contrasts(self, scores: dict[FitLabels, Scores]) -> dict[FitLabels, Scores]:
        for own, (name, first, second, is_named) in product(list(scores), self._contrasts):
            other = own._replace(features=second[0], mapping=second[1])
            if own[1:3] == first and own.direction == "encoding" and other in scores:
                difference = scores[own] - scores[other]
                scores[own._replace(features=FeatureLabels(name, CONTRAST))] = difference
                if is_named and own.voxels == "all" and self._names:
                    tested = {key: values[1:] for key, values in difference.test().items()}
                    labels = [own.subject, self._names, name, own.mapping, own.protocol]
                    table = pd.DataFrame(dict(zip(WITHIN, labels, strict=True)) | tested)
                    self.within.append(
                        table.assign(q=false_discovery_q(tested["p"])).dropna(subset="value")
                    )
        return scores

    def _rows(self, labels: FitLabels, tally: Tally) -> pd.DataFrame:
        # Each pair of subjects is in the correlations of both.
        tested = tally.test(between=2 if labels.features == ISC else 1)
        columns = labels.columns | {"metric": "isc" if labels.features == ISC else "r"}
        if labels.features.representation in (ISC.representation, CONTRAST):
            columns["role"] = ""
        names = (f"{name} (region)" if name == OVERALL else name for name in self._names)
        regions = [OVERALL, *names][: len(tested["value"])]
        table = pd.DataFrame(columns | {"region": regions} | tested)
        return table[table.n_subjects > 0]


def group_table(tested: Sequence[pd.DataFrame], scores: pd.DataFrame, fdr: float) -> pd.DataFrame:
    """The tests, the ceiling that ISC gives, and the means of all other ``scores``."""
    means = scores.assign(region=OVERALL).groupby([*KEYS, *ROLES], sort=False).value
    means = means.agg(n_subjects="count", value="mean").reset_index()
    table = pd.concat([*tested, means], ignore_index=True).drop_duplicates(KEYS)
    table = table.reindex(columns=[*KEYS, "n_subjects", *RESULTS, "simulated", *ROLES])
    # The overall means are one family, and each feature set's regions another.
    is_overall = table.region == OVERALL
    family = [table[key] for key in ("protocol", "direction", "voxels", "metric")]
    family += [table[key].mask(is_overall, "") for key in ("model", "representation", "mapping")]
    table["q"] = table.p.groupby([*family, is_overall]).transform(
        lambda p: false_discovery_q(p.to_numpy())
    )
    return _with_ceilings(table, fdr).assign(simulated=scores.simulated.any())


def read_group(path: str | Path) -> pd.DataFrame:
    return read_tsv(path, text=[*KEYS, *ROLES])


def _with_ceilings(table: pd.DataFrame, fdr: float) -> pd.DataFrame:
    """Where ISC is reliably above zero. Without repeats, r is also given as a share of it."""
    isc = table[(table.metric == "isc") & (table.value > 0) & (table.q <= fdr)]
    limits = {key: ceiling(isc[key], isc.n_subjects) for key in ("value", "low", "high")}
    ceilings = isc.assign(metric="ceiling", **limits, p=np.nan, q=np.nan)
    r = table.query("metric == 'r' and direction == 'encoding' and voxels == 'all' and role != ''")
    where = ["protocol", "region"]
    r = r.merge(ceilings[[*where, "value"]].rename(columns={"value": "ceiling"}), on=where)
    shares = {key: r[key] / r.ceiling for key in ("value", "low", "high")}
    normalised = r.assign(metric="r_norm", **shares, p=np.nan, q=np.nan).drop(columns="ceiling")
    has_repeats = (table.metric == "r_norm").any()
    return pd.concat([table, ceilings, *[normalised] * (not has_repeats)], ignore_index=True)
