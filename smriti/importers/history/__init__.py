"""Readers of conversations: one for each host, and two for plain transcripts."""
