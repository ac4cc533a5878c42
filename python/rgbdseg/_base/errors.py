"""Errors as people read them."""


def one_line(error: BaseException) -> str:
    """The error's message, with Python's argument names spelled as options."""
    text = str(error) or type(error).__name__
    if isinstance(error, OSError) and error.filename is not None:
        text = f"{error.filename}: {error.strerror}"
    return " ".join(text.split()).replace("give depth_scale", "give --depth-scale (depth_scale)")
