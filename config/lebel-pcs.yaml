# Real fMRI in a small download: 200 principal components of each subject's voxels.
# Trains on 25 stories, and tests on the one that the paper uses.
name: lebel-pcs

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
  - openai-community/gpt2

protocols: [heldout_story]
