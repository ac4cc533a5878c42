"""The merge method, which is behind "objects" and "leaves"."""
