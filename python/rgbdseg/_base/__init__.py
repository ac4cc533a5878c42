"""Plumbing that every layer may use: checks, atomic writes, versions, threads and extras."""
