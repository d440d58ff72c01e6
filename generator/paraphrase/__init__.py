"""New templates from a chat model."""
