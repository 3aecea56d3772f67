"""Labelled data sets, each recognised by its layout."""
