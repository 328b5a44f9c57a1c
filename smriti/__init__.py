"""One shared, current picture for every coding agent on a project."""

__version__ = "1.0.0"
