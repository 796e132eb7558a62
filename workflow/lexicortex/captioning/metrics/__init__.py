"""Scores of captions against their references."""
