"""The work directory, and every stage that reads or writes it."""
