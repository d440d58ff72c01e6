"""Corpus and model metrics, and their terminal and HTML reports."""
