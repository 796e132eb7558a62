# The paper's subjects and story, with the four base models. Downloads 7 GB of fMRI.
name: laptop

dataset:
  source: ds003020
  subjects: [UTS01, UTS02, UTS03]
  stories: [wheretheressmoke]

models:
  - albert/albert-base-v2
  - google-bert/bert-base-uncased
  - FacebookAI/roberta-base
  - openai-community/gpt2

mappings: [ridge, bilstm]
protocols: [heldout_time, repeat_split]
