"""The shared training loop, with devices, checkpoints and pretrained encoders."""
