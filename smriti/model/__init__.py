"""Values, rules and errors. No I/O."""
