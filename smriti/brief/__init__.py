"""Selection and budgeting: what an agent is told."""
