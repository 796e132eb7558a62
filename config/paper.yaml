# Liu & Kobayashi 2026, and the same questions on held-out blocks of the story.
# The two LLaMA models are gated: ask for access on their Hub pages, then run `hf auth login`.
name: paper

dataset:
  source: ds003020
  subjects: [UTS01, UTS02, UTS03]
  stories: [wheretheressmoke]

# The paper corrects Whisper's transcript. The dataset's own word times stand for that correction,
# and the report compares the two. For Whisper's words uncorrected, set use: whisper.
transcription: {model: openai/whisper-large-v3, language: en, use: corrected}

models:
  - albert/albert-base-v2
  - albert/albert-large-v2
  - google-bert/bert-base-uncased
  - google-bert/bert-large-uncased
  - FacebookAI/roberta-base
  - FacebookAI/roberta-large
  - openai-community/gpt2
  - openai-community/gpt2-large
  - id: meta-llama/Llama-2-7b-hf
    revision: 01c7f73d771dfac7d292323805ebc428287df4f9
    dtype: bfloat16
  - id: meta-llama/Meta-Llama-3-8B
    revision: 8cde5ca8380496c9a6cc7ef3a8b46a0372a1d920
    dtype: bfloat16

mappings: [ridge, bilstm]
protocols: [heldout_time, repeat_split]
