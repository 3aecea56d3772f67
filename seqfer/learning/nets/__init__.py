"""Training with PyTorch, which is an extra: import these modules only where a net is about to be trained."""
