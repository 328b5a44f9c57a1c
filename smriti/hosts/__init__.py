"""The coding-agent hosts: how to recognise each, and how to wire it."""
