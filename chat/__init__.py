"""The one client for chat models at OpenAI-compatible endpoints."""
