"""The joint domain, intent and slot model, and how it is trained and exported."""
