"""What the commands in scripts/ share. Importing it moves to a supported Python if need be."""

import os
import sys

sys.path.append(
    os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "launcher")
)

from _interpreter import become, require_python

__all__ = ["become"]

require_python()
