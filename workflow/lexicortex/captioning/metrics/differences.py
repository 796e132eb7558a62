"""Whether one system beats another, image by image."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

CONTROLS = {system: ("constant", f"{system}_shuffled") for system in ("paper", "improved")}
PAIRS = [*((s, c) for s, own in CONTROLS.items() for c in own), ("improved", "paper")]
METRICS = ("sentence_best", "cider")


def paired_differences(each: pd.DataFrame) -> pd.DataFrame:
    """The mean difference of each pair of systems, with a 95% t interval over the test images."""
    rows = []
    for subject, own in each.groupby("subject", sort=False):
        for metric in (name for name in METRICS if name in own):
            values = own.pivot(index="image", columns="system", values=metric)
            for system, other in PAIRS:
                gaps = values[system] - values[other]
                mean, margin = gaps.mean(), stdtrit(len(gaps) - 1, 0.975) * gaps.sem()
                rows.append((subject, system, other, metric, mean, mean - margin, mean + margin))
    columns = ["subject", "system", "against", "metric", "difference", "low", "high"]
    return pd.DataFrame(rows, columns=columns).assign(simulated=each.simulated.any())


def beats_controls(differences: pd.DataFrame, subject: str, system: str) -> bool:
    """Whether every interval against both controls lies above zero."""
    own = differences[(differences.subject == subject) & (differences.system == system)]
    return bool(np.all(own[own.against.isin(CONTROLS[system])].low > 0))
