# A laptop or workstation. Snakemake loads this profile unless --workflow-profile names another.
cores: all
rerun-incomplete: true
# The default scheduler solves an integer program for every handful of short jobs.
scheduler: greedy
# Heavy rules have their own estimates. Together, jobs get at most 80% of the machine's memory,
# unless --resources mem_mb=N gives another limit.
default-resources:
  mem_mb: 1000
