"""The one reading of a face, from its pieces of track to its columns, that `analyze` and `live` share."""
