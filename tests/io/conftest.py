import pytest

from firedamp.io.trajectories import Trajectory


@pytest.fixture
def read_run(tmp_path):
    """A function from the texts of one run's files to its frames and its concatenated notes."""

    def read(*texts, elements="C,H,O", **options):
        paths = [tmp_path / f"part-{letter}" for letter in "abcd"[: len(texts)]]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        trajectory = Trajectory(paths, elements=elements, **options)
        return list(trajectory), " ".join(trajectory.notes)

    return read
