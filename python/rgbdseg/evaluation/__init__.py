"""Scoring a method on labelled frames, and tuning its settings on them."""
