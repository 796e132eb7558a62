# The demo: real language models, a synthesised recording of its own story, and simulated subjects.
# config/README.md describes every key.
name: demo

dataset:
  source: simulated
  subjects: [SIM01, SIM02]
  stories: [the_night_ferry]

# Features come from Whisper's words, errors and all. The subjects respond to the true ones.
transcription: {model: openai/whisper-tiny, use: whisper}

models:
  - distilbert/distilgpt2
  - albert/albert-base-v2

baselines: frequency
contrasts:
  beyond_frequency: [distilgpt2/hs, frequency]

mappings: [ridge, bilstm]
protocols: [heldout_time, repeat_split]
banded: {partition: distilgpt2}

# Smaller and quicker to learn than the paper's network, which is the default.
bilstm: {hidden_size: 32, head_size: 64, learning_rate: 0.01, epochs: 40}
