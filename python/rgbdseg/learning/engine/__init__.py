"""Training the small networks of the merge engine, for objects or for leaves."""
