# A laptop or workstation. Snakemake loads this profile unless --workflow-profile names another.
cores: all
rerun-incomplete: true
# The default scheduler solves an integer program for every handful of short jobs.
scheduler: greedy
