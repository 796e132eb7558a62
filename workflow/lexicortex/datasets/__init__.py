"""Where a study's words and responses come from: downloads, local files, or the simulator."""
