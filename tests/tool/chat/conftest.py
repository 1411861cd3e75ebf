import pytest

from chat_server import serving


@pytest.fixture
def server():
    with serving() as server:
        yield server
