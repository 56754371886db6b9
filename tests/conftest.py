import os
from contextlib import AsyncExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.support.hubs import TestHub
from tests.support.processes import HubProcess

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"CI must have all that the tests need: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test sees the settings, or the hub, of whoever runs it."""
    for name in [name for name in os.environ if name.startswith("SHEAF_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SHEAF_STATE", str(tmp_path / "state"))


@pytest.fixture
async def start_hub(tmp_path):
    """Starts a hub in this process, on a real socket and with real worker processes."""
    async with AsyncExitStack() as hubs:

        async def start(**settings):
            hub = TestHub(tmp_path / "state")
            hubs.push_async_callback(hub.close)
            await hub.start(**settings)
            return hub

        yield start


@pytest.fixture
async def hub(start_hub):
    return await start_hub(workers=1)


@pytest.fixture
async def idle_hub(start_hub):
    """Without workers, for tests that derive nothing."""
    return await start_hub(workers=0)


@pytest.fixture
def hub_process(tmp_path):
    """`sheaf serve`, not yet started."""
    process = HubProcess(tmp_path / "state")
    yield process
    process.stop(kill=True)
