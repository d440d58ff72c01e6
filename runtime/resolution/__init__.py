"""Canonical values for the slots of one question, resolved together."""
