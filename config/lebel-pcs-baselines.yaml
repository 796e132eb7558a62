# What GPT-2 adds to every baseline that the words give, on the data of lebel-pcs.yaml.
name: lebel-pcs-baselines

dataset:
  source: lebel-pcs
  subjects: [UTS01, UTS02, UTS03]
  test_story: wheretheressmoke
  stories:
    - adollshouse
    - adventuresinsayingyes
    - alternateithicatom
    - avatar
    - buck
    - exorcism
    - eyespy
    - fromboyhoodtofatherhood
    - hangtime
    - haveyoumethimyet
    - howtodraw
    - inamoment
    - itsabox
    - legacy
    - life
    - naked
    - odetostepfather
    - sloth
    - souls
    - stagefright
    - swimmingwithastronauts
    - thatthingonmyarm
    - theclosetthatateeverything
    - tildeath
    - undertheinfluence
    - wheretheressmoke

models:
  - {id: openai-community/gpt2, representations: []}
  - {id: distilbert/distilgpt2, representations: surprisal}
in_context:
  layer8: {models: gpt2, layers: 8}
baselines: [phonemes, frequency]    # envelope and spectrum need dataset.audio
controls: [word_rate, timing]

ridge: {components: 256}
banded:
  joint:
    baselines: [phonemes, frequency, timing]
contrasts:
  gpt2_adds: [[gpt2/layer8, baselines], baselines]
partitions:
  gpt2: [gpt2/layer8, baselines]

directions: encoding
protocols: heldout_story
