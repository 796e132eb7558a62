"""From audio to words with times, through Whisper."""
