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

mappings: [ridge, bilstm]
protocols: [heldout_time, repeat_split]

# Smaller and quicker to learn than the paper's network, which is the default.
bilstm: {hidden_size: 32, head_size: 64, learning_rate: 0.01, epochs: 40}
