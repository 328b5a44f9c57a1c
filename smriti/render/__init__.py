"""Results as text and JSON, shared by the surfaces."""
