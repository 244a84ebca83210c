import pytest

from detector import Detector


@pytest.fixture(scope="session")
def detector():
    return Detector.load(threads=1)
