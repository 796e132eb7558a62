"""Feature sets: values at times in the stimulus, which a fit resamples to each run's TRs."""
