"""The `Segmentation`, and how it is measured, drawn and stored."""
