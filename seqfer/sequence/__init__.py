"""Observations in, named episodes out."""
