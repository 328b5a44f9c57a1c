"""Ranking: from a query to the records, checkpoints and turns that answer it."""
