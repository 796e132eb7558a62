"""The captioning systems: their parts, their training and their test."""
