"""Plants and their leaves from one day to the next. Places are complex numbers: x + iy, in pixels."""
