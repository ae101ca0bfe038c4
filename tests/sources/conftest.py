import pytest
from conversing import Conversation


@pytest.fixture
def converse(home):
    """Begin a conversation with these source objects and `context_sources` settings."""
    opened = []

    def begin(*sources, **settings):
        opened.append(Conversation(home, sources, **settings))
        return opened[-1]

    yield begin
    for each in opened:
        each.engine.close()
