"""The files of a cloned repository, with those that later commits changed, moved or deleted."""

import subprocess
from collections.abc import Iterator
from pathlib import Path


class Checkout:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        self._blobs: dict[str, list[str]] = {path.as_posix(): [] for path in files if path.parts[0] != ".git"}
        if (folder / ".git").exists():
            log = self._git(
                "log", "--all", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=AM", "-z", "--format="
            )
            fields = log.decode(errors="surrogateescape").split("\0")
            for change, path in zip(fields[::2], fields[1::2], strict=False):
                self._blobs.setdefault(path, []).append(change.split()[3])
        self.paths = sorted(self._blobs)

    def versions(self, path: str) -> Iterator[bytes]:
        """The file as it is checked out, and then as it was committed, newest first."""
        if (self._folder / path).is_file():
            yield (self._folder / path).read_bytes()
        for blob in self._blobs[path]:
            yield self._git("cat-file", "blob", blob)

    def _git(self, *words: str) -> bytes:
        return subprocess.check_output(["git", "-C", self._folder, *words])
