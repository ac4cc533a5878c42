"""Reading frames and cameras, and writing results."""
