"""Intervals, permutations, contrasts and partitions of scores."""
