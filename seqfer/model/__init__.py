"""A trained model, its file and the check of that file."""
