"""The data model, and its file formats."""
