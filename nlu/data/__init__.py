"""Training data: datasets, batches, synthetic values and the teacher's outputs."""
