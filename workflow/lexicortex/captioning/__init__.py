"""Captions from fMRI, after DreamCatcher (Chatterjee & Samanta 2023)."""
