"""A transport for each kind of remote."""
