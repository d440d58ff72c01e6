"""Explaining a prediction by its characters (integrated gradients) and training examples (representers)."""
