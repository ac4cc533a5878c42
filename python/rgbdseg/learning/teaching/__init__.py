"""Teaching a model from a few checked results, and finding out whether that helped."""
