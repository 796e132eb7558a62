# One study. Paths count from this folder. Try it with `lexicortex check`, then `lexicortex run`.
name: my-study                      # results go to results/my-study/

dataset:
  subjects: [sub-01]                # or all
  stories: [first, second]          # the last is held out for testing

  # The words. Give audio for Whisper to transcribe, or word times that you already have.
  audio: audio/{story}.wav          # or .flac, .mp3, .ogg
  # transcripts: text/{story}.txt   # plain text, to be timed against the audio
  # words: words/{story}.TextGrid   # or an aligner's table, BIDS events, Whisper's JSON
  corrected: corrected              # a corrected draft here, such as first.tsv, is used instead

  # The scans: 4-D NIfTI, GIFTI, CIFTI, or a matrix in HDF5, .npy, .npz, .mat or text.
  # Put {repeat} in the path for repeats.
  responses: bold/{subject}/{story}.nii.gz
  # fmriprep:                       # in place of responses; each story is a task
  #   folder: derivatives/fmriprep
  #   entities: {space: T1w}
  anatomy:
    mask: bold/{subject}/mask.nii.gz
  clean: {standardize: true}        # z-score each run; slow drift is removed in any case

  tr: 2.0                           # seconds between volumes
  start: -6.0                       # the audio starts 6 s into the scan. CHANGE THIS to yours.
  # runs: runs.tsv                  # subject, story and start, where onsets differ
  trim: [0, 0]                      # volumes to drop from the start and the end of each run

transcription:
  model: openai/whisper-small
  # language: en                    # detected if left out

models:                             # Hugging Face ids, or folders
  - openai-community/gpt2
# in_context:                       # hidden states that have read the story so far
#   context: {layers: 8}
# baselines: [envelope, spectrum, phonemes, frequency]
# features:                         # your own, as a table with onsets
#   ratings: features/{story}.csv

# contrasts:                        # does the model add to word rate?
#   adds: [[gpt2/hs, word_rate], word_rate]

mappings: [ridge]                   # add bilstm for the paper's network
directions: [encoding, decoding]
# save_models: true                 # for `lexicortex predict`
# text: true                        # decode continuous text; needs in_context
