"""Finding wrong labels, and inspecting conversations."""
