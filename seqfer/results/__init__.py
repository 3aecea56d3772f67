"""A result's tables, and saving and loading them. Nothing here knows a format for other programs."""
