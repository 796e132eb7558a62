"""Where a computation runs, and the memory and time that it needs there."""
