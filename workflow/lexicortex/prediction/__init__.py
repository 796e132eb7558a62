"""Saved encoding models, applied to new stimulus and asked what they have learned."""
