"""Tests a method or a model on people whom it has not seen."""
