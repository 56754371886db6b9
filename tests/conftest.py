import gc
import os
from contextlib import AsyncExitStack, closing

import pytest
from hypothesis import HealthCheck, settings

from ingest.bucket import Limits
from tests.support import catalogs, forks, transactions
from tests.support.hubs import TestHub
from tests.support.processes import HubProcess, WorkerProcess
from tests.support.proxy import FaultyProxy
from tests.support.servers import S3, Postgres, Redis
from workers.tesseract import find_tesseract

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


def pytest_configure(config):
    config.addinivalue_line("markers", "spawned: start commands and sandboxes as a user does, and not by a fork")


def pytest_collection_finish():
    # Or each full collection of garbage would walk every library that any test imports.
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("stores"):
        metafunc.parametrize("stores", marker.args, indirect=True)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test sees the settings, the credentials or the hub of whoever runs it."""
    for name in [name for name in os.environ if name.startswith(("SHEAF_", "AWS_", "PG", "CELERY_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SHEAF_STATE", str(tmp_path / "state"))


@pytest.fixture(autouse=True)
def _forked_processes(request, monkeypatch):
    if not request.node.get_closest_marker("spawned"):
        forks.install(monkeypatch.setattr)


@pytest.fixture(autouse=True)
def _quick_catalogs(monkeypatch):
    monkeypatch.setattr("alembic.command.upgrade", catalogs.upgrade)
    monkeypatch.setattr("sqlalchemy.Connection.__init__", catalogs.connect)


@pytest.fixture(scope="session")
def _installed_tesseract():
    return _where_tesseract_is_sought(), find_tesseract()


def _where_tesseract_is_sought():
    return os.environ["PATH"], os.environ.get("TESSDATA_PREFIX")


@pytest.fixture(autouse=True)
def _tesseract_found_once(_installed_tesseract, monkeypatch):
    """Each hub would run it to ask for its languages."""
    where, installed = _installed_tesseract
    monkeypatch.setattr(
        "workers.pool.find_tesseract", lambda: installed if _where_tesseract_is_sought() == where else find_tesseract()
    )


@pytest.fixture(autouse=True)
def _light_ballast(monkeypatch):
    """Hundreds of hubs would each write and sync the full one."""
    monkeypatch.setattr("ingest.space._BALLAST_BYTES", 1 << 16)


@pytest.fixture(autouse=True)
def _nothing_slow_in_a_transaction(monkeypatch):
    found = transactions.watch(monkeypatch)
    yield
    assert not found, found[0]


@pytest.fixture(autouse=True)
def _quick_looks(monkeypatch):
    """What a hub does every few seconds, it does at once, so that a test need only push the clock forward."""
    for name in (
        "derivation.lapses.LOOK_SECONDS",
        "operations.upkeep.SCRUB_SECONDS",
        "derivation.fleet.ROLL_CALL_SECONDS",
        "outbound.sender.LOOK_SECONDS",
        "outbound.sender.LONGEST_REST",
    ):
        monkeypatch.setattr(f"hub.{name}", 0.2)


@pytest.fixture(autouse=True)
def stores(request, _own_environment, monkeypatch):
    """Where the hubs of a test keep things, as its `stores` marker says."""
    wanted = getattr(request, "param", "embedded")
    if "postgres" in wanted:
        monkeypatch.setenv("SHEAF_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    if "s3" in wanted:
        monkeypatch.setenv("SHEAF_STORAGE_URL", request.getfixturevalue("s3").new_bucket())
    return wanted


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server.start()


@pytest.fixture(scope="session")
def _s3_server():
    with closing(S3()) as server:
        yield server.start()


@pytest.fixture
def s3(_s3_server, _own_environment, monkeypatch):
    for name, value in _s3_server.environment.items():
        monkeypatch.setenv(name, value)
    return _s3_server


@pytest.fixture
def s3_proxy(s3, monkeypatch):
    """Stands before the S3 server for each hub that starts later. In this process, retries hardly pause."""
    monkeypatch.setattr("ingest.bucket.LIMITS", Limits(first_pause=0.001, longest_pause=0.005))
    with closing(FaultyProxy(s3.port)) as proxy:
        monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.url)
        yield proxy


@pytest.fixture
def redis():
    with closing(Redis()) as server:
        yield server.start()


@pytest.fixture
async def start_hub(tmp_path, stores):
    """Starts a hub in this process, on a real socket and with real worker processes."""
    async with AsyncExitStack() as hubs:

        async def start(folder="state", **settings):
            hub = TestHub(tmp_path / folder)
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


@pytest.fixture
def start_worker(tmp_path, redis):
    started = []

    def start(folder=None, **options):
        started.append(WorkerProcess(tmp_path / (folder or f"worker-{len(started)}"), redis.url, **options))
        return started[-1]

    yield start
    for worker in started:
        worker.stop(kill=True)
