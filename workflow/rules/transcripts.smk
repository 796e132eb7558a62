# From audio to words with times, and drafts for a person to correct.

from lexicortex.datasets.word_files import DRAFT_RECORD, HEARD

HEARD_STORIES = {story: files for story, files in SOURCES.stories.items() if files.heard}
WHISPER_FOLDER = STUDY.whisper and local_folder(STUDY.whisper, STUDY.mirror)


rule fetch_whisper:
    input:
        model_files(WHISPER_FOLDER) if WHISPER_FOLDER else [],
    output:
        f"{RESULTS}/models/whisper.json",
    log:
        f"{RESULTS}/logs/fetch_whisper.log",
    priority: 4
    localrule: True
    conda:
        ENVIRONMENT
    params:
        id=STUDY.whisper,
        revision=STUDY.transcription.revision,
        table_only=False,
    script:
        "../scripts/fetch_model.py"


rule transcribe:
    input:
        checkpoint=rules.fetch_whisper.output[0],
        audio=lambda wildcards: SOURCES.stories[wildcards.story].audio,
        transcript=lambda wildcards: SOURCES.stories[wildcards.story].transcript or [],
    output:
        f"{RESULTS}/{HEARD}",
    log:
        f"{RESULTS}/logs/transcribe/{{story}}.log",
    priority: 2
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        **sized(transcription_needs, on_gpu=always),
    params:
        language=STUDY.transcription.language,
        code=code("transcribe"),
    script:
        "../scripts/transcribe.py"


rule draft_transcript:
    input:
        rules.transcribe.output,
    output:
        multiext(f"{RESULTS}/transcripts/{{story}}", ".tsv", ".TextGrid"),
        f"{RESULTS}/{DRAFT_RECORD}",
    log:
        f"{RESULTS}/logs/draft_transcript/{{story}}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        code=code("draft_transcript"),
    script:
        "../scripts/draft_transcript.py"


rule transcript_table:
    input:
        [files.heard for files in HEARD_STORIES.values()],
        [files.reference for files in HEARD_STORIES.values() if files.reference],
    output:
        table_files("transcripts", "Data checks"),
    log:
        f"{RESULTS}/logs/transcript_table.log",
    group:
        "summaries"
    conda:
        ENVIRONMENT
    params:
        stories={story: asdict(files) for story, files in HEARD_STORIES.items()},
        timing=SOURCES.timing,
        synthesised=DATASET.source == "simulated" and not DATASET.audio,
        code=code("transcript_table"),
    script:
        "../scripts/transcript_table.py"


rule transcripts:
    input:
        expand(rules.draft_transcript.output, story=HEARD_STORIES),
