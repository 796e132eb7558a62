"""The whole workflow for Tables 3 to 7 on one full-size simulated subject, beside a plain script.

Both start from the subject's file and the words, with the models downloaded.
"""

import tempfile
from pathlib import Path

import pandas as pd

import plain_paper
from lexicortex.datasets.run import Run
from lexicortex.evaluation.scores import read_scores
from lexicortex.features.noise import RandomFeatures
from lexicortex.stimulus import Timing
from memory import full_size_study
from running import snakemake
from timing import fastest, report

MODELS = ["openai-community/gpt2", "google-bert/bert-base-uncased"]
EPOCHS = 10
LABELS = ["model", "representation", "mapping", "direction", "voxels", "metric"]


def race(folder):
    config = full_size_study(folder, 0, ["repeat_split"])
    snakemake(
        folder,
        config,
        responses := "results/full/simulated/derivative/preprocessed_data/SIM/test.hf5",
    )
    dataset = {"subjects": "SIM", "stories": "test", "tr": 2, "start": 10}
    dataset["clean"] = {"detrend": False}  # as in the paper, and in the script
    config["dataset"] = dataset | {"words": "test.csv", "responses": responses}
    config |= {"name": "race", "models": MODELS, "controls": "random"}
    config |= {"mappings": ["ridge", "bilstm"], "bilstm": {"epochs": EPOCHS, "patience": EPOCHS}}
    tables = [f"results/race/tables/table{number}.tsv" for number in range(3, 8)]
    words, random = (
        pd.read_csv(folder / "test.csv", keep_default_na=False),
        RandomFeatures().at(Run("SIM", "test", Timing(2, 10)), 291),
    )

    our_time, _ = fastest(lambda: snakemake(folder, config, *tables))
    peer_time, (n_high, plain) = fastest(
        lambda: plain_paper.tables(folder / responses, words, MODELS, random, EPOCHS)
    )
    report(f"Tables 3 to 7, {EPOCHS} epochs", our_time, peer_time, 3)

    config["bilstm"]["seeds"] = [0, 1, 2]
    snakemake(folder, config, "scores")
    cells = read_scores(folder / "results/race/scores.tsv").set_index(LABELS).loc[list(plain)]
    gaps = (cells.value - list(plain.values())).abs()
    print(
        "High-EV voxels:", pd.read_csv(folder / tables[0], sep="\t").high_ev[0], "against", n_high
    )
    print(f"Ridge cells differ by at most {gaps.xs('ridge', level='mapping').max():.5f}")
    bilstm = pd.DataFrame({"gap": gaps, "sd": cells.sd}).xs("bilstm", level="mapping")
    # Three seeds say little about one cell's spread, so each column of the tables pools its cells.
    spread = bilstm.pow(2).groupby(LABELS[3:]).mean().pow(0.5)
    print("BiLSTM cells, root mean square of the gap to our mean, and of our SD over seeds:")
    print(spread.to_string(float_format="%.4f"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        race(Path(name))
