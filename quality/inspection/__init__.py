"""Quality inspection: rules over a model's predictions score conversations."""
