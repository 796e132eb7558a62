# The demo: real language models, a story written for it, and simulated subjects.
# config/README.md describes every key.
name: demo

dataset:
  source: simulated
  subjects: [SIM01, SIM02]
  stories: [the_night_ferry]

models:
  - distilbert/distilgpt2
  - albert/albert-base-v2

protocols: [heldout_time, repeat_split]
