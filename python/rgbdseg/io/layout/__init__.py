"""Working out, from their names, which files of a folder make which frame."""
