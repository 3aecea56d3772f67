"""Fits each part of a model to measured clips."""
