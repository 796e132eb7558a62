"""Protocols: which rows train a mapping, which choose its settings, and which test it."""
