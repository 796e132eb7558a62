"""The jobs from audio to words with times, and to drafts for a person to correct."""

from pathlib import Path

from lexicortex.datasets.word_files import DRAFT_RECORD, HEARD
from lexicortex.features.checkpoints import Checkpoint
from lexicortex.hardware import needs
from lexicortex.jobs.job import Job


class Transcribe(Job):
    """Transcribe one story's audio, or time the words of its transcript."""

    writes = (HEARD,)
    most_threads = 8
    gpu, priority = True, 2

    story: str
    checkpoint: Path
    audio: Path
    transcript: Path | None
    language: str | None

    def run(self) -> None:
        from lexicortex.speech.transcription import transcribe
        from lexicortex.stimulus.whisper_json import write_whisper_json
        from lexicortex.storage.delimited import read_text

        text = read_text(self.transcript) if self.transcript else None
        folder = Checkpoint.read(self.checkpoint).folder
        words = transcribe(self.audio, folder, language=self.language, transcript=text)
        write_whisper_json(words, self.output)

    def needs(self) -> needs.Needs:
        from lexicortex.stimulus.audio import audio_seconds

        model = needs.model(
            self.checkpoint, "float32", 200 * (seconds := audio_seconds(self.audio))
        )
        return model._replace(mem_mb=model.mem_mb + 1000 + seconds / 2)


class DraftTranscript(Job):
    """Write Whisper's words as a table and a TextGrid."""

    writes = ("transcripts/{story}.tsv", "transcripts/{story}.TextGrid", DRAFT_RECORD)
    priority = 2

    story: str
    heard: Path

    def run(self) -> None:
        from lexicortex.datasets.drafts import record_drafts
        from lexicortex.stimulus.textgrid import write_textgrid
        from lexicortex.stimulus.whisper_json import read_whisper_json
        from lexicortex.storage.tsv import write_tsv

        (table, textgrid, record), words = self.outputs, read_whisper_json(self.heard)
        write_tsv(words, table)
        write_textgrid(words, textgrid)
        record_drafts([table, textgrid], record)
