"""Readers of what other memory tools and trackers store, and of our own export."""
