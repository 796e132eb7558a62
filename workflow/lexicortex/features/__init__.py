"""Feature sets: one array of shape (n_trs, n_dimensions) for each story."""
