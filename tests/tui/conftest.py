import pytest

from litetop.session.live import Session
from tests.tui.stories import Story


@pytest.fixture
def session():
    with Session() as session:
        yield session


@pytest.fixture
def story(session):
    return Story(session)
