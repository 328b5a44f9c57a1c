"""The SQLite store: the ledger, the fold and the queries over its projections."""
