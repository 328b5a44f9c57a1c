"""Entry points for the hosts' hooks."""
