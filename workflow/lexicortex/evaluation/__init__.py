"""Reliability, protocols and metrics: how a mapping is tested."""
