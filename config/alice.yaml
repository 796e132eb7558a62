# A group study on real fMRI: six regions of listeners to the first chapter of Alice in Wonderland.
# Brennan et al. 2016, Brain and Language 157; CC BY 4.0. The download is 2 MB, and GPT-2.
name: alice

dataset:
  source: alice
  subjects: all
  exclude: s33    # of the 28, this one's published file holds only zeros
  stories: alice
  clean: {polynomial: 0}    # cosines alone, as in SPM's high-pass filter

models:
  - openai-community/gpt2
representations: [hs]
in_context:
  context: {layers: 8}
baselines: [phonemes, frequency]
directions: encoding

banded:
  joint:
    baselines: [phonemes, frequency, timing]
contrasts:
  gpt2_vs_rate: [gpt2/context, word_rate]
  gpt2_adds: [[gpt2/context, word_rate], word_rate]
  gpt2_adds_to_baselines: [[gpt2/context, baselines], baselines]
