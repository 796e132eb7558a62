"""Where NSD keeps its files, within a copy or within its public bucket."""

BUCKET = "https://natural-scenes-dataset.s3.amazonaws.com"
DESIGN = "nsddata/experiments/nsd/nsd_expdesign.mat"
STIMULUS_INFO = "nsddata/experiments/nsd/nsd_stim_info_merged.csv"
SESSIONS = {f"subj0{n}": count for n, count in enumerate([40, 40, 32, 30, 40, 32, 40, 30], start=1)}
SUFFIXES = {"nifti": "nii.gz", "hdf5": "hdf5"}


def mask_path(subject: str) -> str:
    return f"nsddata/ppdata/{subject}/func1pt8mm/roi/nsdgeneral.nii.gz"


def beta_paths(subject: str, n_sessions: int, file_format: str) -> list[str]:
    folder = f"nsddata_betas/ppdata/{subject}/func1pt8mm/betas_fithrf_GLMdenoise_RR"
    suffix = SUFFIXES[file_format]
    return [f"{folder}/betas_session{n:02}.{suffix}" for n in range(1, n_sessions + 1)]
