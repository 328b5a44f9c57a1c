"""Experiment trackers, read-only."""
