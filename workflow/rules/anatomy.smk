# Find where each subject's voxels lie. No other rule needs pycortex.

from lexicortex.datasets.anatomy import MATRICES, REFERENCE, THICK_MASK
from lexicortex.datasets.anatomy_files import SIMULATED_CORTEX, simulated_anatomy

S1_FOLDER = f"{SOURCES.simulated}/{SIMULATED_CORTEX}"

# Simulated subjects all lie on one cortex, which is then flattened once.
OWNERS = {
    subject: "S1" if DATASET.source == "simulated" else subject for subject in SOURCES.anatomy
}
ANATOMY_FILES = {OWNERS[subject]: files for subject, files in SOURCES.anatomy.items()}
ANATOMY = {subject: f"{RESULTS}/anatomy/{owner}.h5" for subject, owner in OWNERS.items()}


rule simulate_anatomy:
    output:
        [f"{S1_FOLDER}/{place}" for place in (MATRICES, REFERENCE)],
        mask=f"{S1_FOLDER}/{THICK_MASK}",
    log:
        f"{RESULTS}/logs/simulate_anatomy.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        files=lambda wildcards: asdict(simulated_anatomy(S1_FOLDER)),
        voxels=DATASET.simulation.voxels,
        code=code("simulate_anatomy"),
    script:
        "../scripts/simulate_anatomy.py"


rule prepare_anatomy:
    input:
        lambda wildcards: ANATOMY_FILES[wildcards.owner].paths,
    output:
        f"{RESULTS}/anatomy/{{owner}}.h5",
    log:
        f"{RESULTS}/logs/prepare_anatomy/{{owner}}.log",
    wildcard_constraints:
        owner=one_of(ANATOMY_FILES),
    priority: 3
    conda:
        ENVIRONMENT
    resources:
        **sized(lambda wildcards, input: needs.Needs(mem_mb=2500, minutes=15)),
    params:
        files=lambda wildcards: asdict(ANATOMY_FILES[wildcards.owner]),
        code=code("prepare_anatomy"),
    script:
        "../scripts/prepare_anatomy.py"
