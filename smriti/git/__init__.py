"""Everything that reads a repository or runs git."""
