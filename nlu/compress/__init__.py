"""Pruning, quantization and export to ONNX."""
