"""Cameras, lenses, poses, frames, and the points that they give."""
