"""From labels to tables: each object's place and size, and each plant's leaves."""
