name: released
mirror: null
dataset:
  source: local
  root: null
  subjects:
  - A
  stories:
  - story
  test_story: story
  words: '{story}.csv'
  audio: null
  transcripts: null
  corrected: null
  responses: '{subject}.npy'
  fmriprep: null
  confounds: null
  clean:
    detrend: false
    standardize: null
    confounds: null
  tr: 2.0
  start: 0.0
  trim:
  - 0
  - 0
  by_story: {}
  by_subject: {}
  simulation:
    text: null
    voxels: 2000
    repeats: 10
    seed: 0
  anatomy:
    enabled: true
    pycortex: null
    transform: null
    mask: null
    order: null
    regions: null
    region_names: null
transcription:
  model: null
  revision: null
  language: null
  use: corrected
models:
- id: tiny
  name: tiny
  revision: null
  dtype: float32
features: {}
features_from: null
representations:
- hs
in_context:
  sweep:
    models: []
    layers:
    - 1
    - 2
    combine: best
    context: null
    future: 0
    pooling: last
    resampling: lanczos
controls:
- shifted
- word_rate
lowercase: true
banded:
  joint: {}
  partition: []
  weightings: 16
seed: 0
mappings:
- ridge
directions:
- encoding
protocols:
- heldout_time
ev_threshold: 0.1
ridge:
  delays:
  - 1
  - 2
  - 3
  - 4
  alphas:
  - 10.0
  - 31.622776601683793
  - 100.0
  - 316.22776601683796
  - 1000.0
  - 3162.2776601683795
  - 10000.0
  - 31622.776601683792
  - 100000.0
  - 316227.7660168379
  - 1000000.0
  - 3162277.6601683795
  - 10000000.0
  repeat_split_alphas:
  - 10.0
  - 100.0
  - 1000.0
  - 10000.0
  - 100000.0
  - 1000000.0
  - 10000000.0
  - 100000000.0
  - 1000000000.0
  - 10000000000.0
  - 100000000000.0
  - 1000000000000.0
  - 10000000000000.0
  - 100000000000000.0
  - 1000000000000000.0
  - 1.0e+16
  - 1.0e+17
  - 1.0e+18
  - 1.0e+19
  - 1.0e+20
  components: null
  drift: null
  shared: 0
bilstm:
  hidden_size: 256
  layers: 2
  head_size: 256
  dropout: 0.1
  window: 32
  stride: 8
  batch_size: 64
  learning_rate: 0.001
  weight_decay: 0.0001
  epochs: 150
  patience: 15
  validation: 0.2
  seeds:
  - 0
heldout:
  blocks: 3
  folds: 5
  margin: 8.0
statistics:
  block: 20.0
  segment: 20.0
  permutations: 1000
  fdr: 0.05
maps:
  model: null
  representation: null
  compare: []
  subject: null
  mapping: null
  colormap: RdBu_r
