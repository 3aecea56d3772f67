"""The video again, with what was found drawn on it."""
