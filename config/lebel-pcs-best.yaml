# The recommended recipe, on the data of lebel-pcs.yaml. docs/findings.md says what each part adds.
# Its scores are those of the model "best".
name: lebel-pcs-best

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
  - {id: HuggingFaceTB/SmolLM2-360M, dtype: bfloat16}
  - {id: openai-community/gpt2-large, dtype: bfloat16}

representations: []
in_context:
  layers18_22: {models: SmolLM2-360M, layers: [18, 22], combine: stack}
  layers20_24: {models: gpt2-large, layers: [20, 24], combine: stack}
controls: [random, word_rate, timing]

ridge: {components: 256, drift: 40, shared: 200}
banded:
  joint:
    best: [SmolLM2-360M/layers18_22, gpt2-large/layers20_24, timing]
  weightings: 12

directions: [encoding]
protocols: [heldout_story]
