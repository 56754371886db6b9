import pytest

from tests.support.receiver import receiving


@pytest.fixture
async def receiver():
    async with receiving() as receiver:
        yield receiver
