"""Training the convolutional network behind `method="leaves"`."""
