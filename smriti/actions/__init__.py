"""Use cases, a module for each capability."""
