# Captions from fMRI, on made-up scenes and simulated betas. It needs no dataset and no key.
# docs/captioning.md describes every key.
name: captioning-demo

dataset:
  source: simulated
  subjects: [SIM01]
  sessions: 3
  simulation: {voxels: 500}

captioning:
  # Smaller than the default, since the scenes have few words.
  decoder: {hidden_size: 96}
