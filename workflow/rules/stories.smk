# A study of listening to stories, stage by stage.


include: "cells.smk"
include: "recipes.smk"
include: "sizes.smk"
include: "shared.smk"
include: "anatomy.smk"
include: "datasets.smk"
include: "transcripts.smk"
include: "features.smk"
include: "fits.smk"
include: "reporting.smk"
include: "maps.smk"
include: "evidence.smk"
include: "report.smk"


TARGETS = [*rules.report_page.output, *expand(rules.volumes.output, subject=ANATOMY)]
SHOWN = [*rules.report_page.input, *(f"{RESULTS}/volumes/{subject}" for subject in ANATOMY)]
ON_REQUEST = {f"{RESULTS}/figures/{name}" for name in MAPS_ON_REQUEST}
