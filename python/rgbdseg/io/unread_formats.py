"""Why a file is not read as an image, where its first bytes tell."""

import re

_EXPORT = "which is not read: export it as PNG, with 16 bits for depth"
_CAUSES = {
    rb"version https://git-lfs": "is a Git LFS pointer, not the file itself: run git lfs pull",
    rb"(?i)\s*<(!doctype html|html)": "is a web page, not an image: download the file itself",
    rb"\x89HDF|MATLAB 7\.3": "is an HDF5 file, which is not read: save its arrays with np.savez",
    rb"\x80[\x02-\x05]": "is a pickle, and opening one could run code: save its arrays with np.savez",
    rb"\x93NUMPY": "is a NumPy array: end its name in .npy",
    rb"v/1\x01": "is an EXR image: end its name in .exr",
    rb"ply\r?\n": "is a PLY cloud: end its name in .ply",
    rb"PK\x03\x04|\x1f\x8b|7z\xbc|Rar!": "is an archive: unpack it, or end its name in .npz if it is NumPy's",
    rb"#ROSBAG|\x89MCAP|SQLite format": "is a recording: give it alone, named .bag, .mcap or .db3",
    rb"....ftyp(hei|mif|avi)": f"is a HEIC or AVIF image, {_EXPORT}",
    rb"....ftyp|\x1aE\xdf\xa3|RIFF....AVI ": "is a video, which is not read: export its frames as images",
    rb"GIF8": f"is a GIF image, {_EXPORT}",
    rb"....jP  |\xffO\xffQ": f"is a JPEG 2000 image, {_EXPORT}",
    rb"#\?RADIANCE|#\?RGBE": f"is a Radiance HDR image, {_EXPORT}",
    rb"%PDF": f"is a PDF document, {_EXPORT}",
    rb"LASF|ASTM-E57": "is a laser scan, whose points lie on no pixel grid: render a depth map from it",
    rb"(\xef\xbb\xbf)?\s*[{%<]": "is a text document, not an image: a camera file goes after --camera",
    rb"\x89PNG|\xff\xd8|II[*+]|MM\0|BM|RIFF|P[1-6fF]|.{0,16}\Z": (
        "is truncated or damaged: copy it again, or export it as PNG"
    ),
}


def why_unread(start: bytes) -> str:
    """The message is to follow the file's name."""
    causes = (cause for pattern, cause in _CAUSES.items() if re.match(pattern, start, re.DOTALL))
    return next(causes, "is not an image in any format that is read: export it as PNG, TIFF, EXR or .npy")
