"""Captions from simulated betas and real COCO captions, and the same from pure noise.

Needs LEXICORTEX_TEST_DATA, with `coco/captions_val2017.json` and the captions of NSD's shared
images. A folder given as the argument keeps the results. This takes about 25 minutes on one core.
"""

import ast
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

from running import snakemake


def write_coco(folder, mirror):
    """NSD's shared 1,000 images come first, so they are the test images. val2017 is the rest."""
    folder.mkdir(parents=True)
    captions, things, groups = [], [], {}
    for row in pd.read_csv(mirror / "coco/shared1000_captions_categories.csv").itertuples():
        lists = row.coco_captions, row.coco_supercategs, row.coco_areas
        texts, names, areas = map(ast.literal_eval, lists)
        captions += [{"image_id": row.image_id, "caption": text} for text in texts]
        for name, area in zip(names, areas, strict=True):
            number = groups.setdefault(name, len(groups))
            things.append({"image_id": row.image_id, "category_id": number, "area": area})
    categories = [{"id": number, "supercategory": name} for name, number in groups.items()]
    instances = {"annotations": things, "categories": categories}
    (folder / "captions_train2017.json").write_text(json.dumps({"annotations": captions}))
    (folder / "instances_train2017.json").write_text(json.dumps(instances))
    shutil.copy(mirror / "coco/captions_val2017.json", folder)


def study(name, captioning, **simulation):
    dataset = {"source": "simulated", "subjects": ["SIM01"], "coco": "coco", "sessions": 24}
    dataset["simulation"] = {"test_images": 1000, **simulation}
    return {"name": name, "dataset": dataset, "captioning": captioning}


def main(folder):
    if not (folder / "coco").exists():
        write_coco(folder / "coco", Path(os.environ["LEXICORTEX_TEST_DATA"]))
    # From noise there is only the language of captions to learn, which takes fewer epochs.
    brief = {"decoder": {"epochs": 4}, "beams": [1, 3, 10]}
    for config in (study("signal", {}), study("noise", brief, signal=0)):
        snakemake(folder, config, "--cores", "1")
        for table in ("table1", "brainhub", "differences"):
            print((folder / f"results/{config['name']}/tables/{table}.md").read_text(), flush=True)
    scores = pd.read_csv(folder / "results/signal/scores.tsv", sep="\t")
    cider = scores[scores.metric == "cider"].set_index("system").value
    ratio = cider["improved"] / cider["paper"]
    verdict = "met" if ratio >= 1.25 else "MISSED"
    print(f"CIDEr, improved over the paper's design: {ratio:.2f}x (goal 1.25x, {verdict}).")


if __name__ == "__main__":
    if "LEXICORTEX_TEST_DATA" not in os.environ:
        sys.exit("Set LEXICORTEX_TEST_DATA to a folder that holds COCO's captions.")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch).absolute())
