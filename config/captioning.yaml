# Chatterjee & Samanta 2023 on the Natural Scenes Dataset. docs/captioning.md describes every key.
name: captioning

dataset:
  source: nsd
  subjects: [subj01, subj02]
  # Either name your copy, which holds nsddata/ and nsddata_betas/ ...
  # root: /data/nsd
  # ... or agree to the terms at https://naturalscenesdataset.org, and have the files downloaded.
  agree_to_nsd_terms: false

captioning:
  # The paper's 1,536 dimensions cost money: set OPENAI_API_KEY, and use {provider: openai}.
  embedding: {provider: local}
