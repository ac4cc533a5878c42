"""Training the small networks of the merge engine, which is behind `method="objects"`."""
