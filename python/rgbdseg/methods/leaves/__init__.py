"""The leaf method: a small convolutional network, run at a scale that suits the picture."""
