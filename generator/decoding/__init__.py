"""Decoding strategies, as functions over a `Stepper`. Shapes are named as in `model.py`."""
