"""What comes before a run: a new study's files, and a survey of a study."""
