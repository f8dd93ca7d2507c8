import pytest

from tests.runners.support import Bench, sample


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.tflite"
    path.write_bytes(sample("clean"))
    return path


@pytest.fixture
def start(model):
    """Takes the arguments of Bench after the path."""
    benches = []

    def make(*args, **settings):
        benches.append(Bench(model, *args, **settings))
        return benches[-1]

    yield make
    for bench in benches:
        bench.close()
