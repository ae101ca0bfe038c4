"""Which project a folder belongs to."""

from pathlib import Path


def repository_of(folder: str) -> str:
    """A linked worktree inside a repository counts as that repository."""
    path = Path(folder).expanduser().resolve()
    marks = [mark for each in (path, *path.parents) if (mark := each / ".git").exists()]
    return str(min(marks, key=Path.is_file).parent) if folder and marks else ""


def place_of(folder: str | None) -> str:
    """Outside a repository, the folder itself."""
    return (repository_of(folder) or str(Path(folder).expanduser().resolve())) if folder else ""
