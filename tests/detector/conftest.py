import pytest

from tests.detector.tiny import write_data


@pytest.fixture
def tiny_data(tmp_path, monkeypatch):
    """The path of a data folder with a few rows in every set."""
    return write_data(tmp_path / "data", monkeypatch)
