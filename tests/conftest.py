"""Fixtures for every test. With RUNJUDGE_TEST_DATABASE=postgres, servers use PostgreSQL."""

import contextlib
import itertools
import os
import subprocess

import pytest

import harness

ON_POSTGRES = os.environ.get("RUNJUDGE_TEST_DATABASE") == "postgres"
# What no package can supply. A test asks the host itself, never the program under test.
EXPECTED_SKIPS = ("this host lacks", "the recordings in ../shared/inputs are absent",
                  "a sanitizer's shadow memory")


def pytest_collection_modifyitems(items):
    if ON_POSTGRES:
        items[:] = [item for item in items if not item.get_closest_marker("sqlite_only")]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """Fails a test that is skipped for any but an expected reason."""
    report = (yield).get_result()
    if report.skipped and not any(reason in str(report.longrepr) for reason in EXPECTED_SKIPS):
        report.outcome = "failed"
        report.longrepr = f"skipped for a reason that is not expected: {report.longrepr}"


@pytest.fixture(scope="session")
def postgres():
    from harness.postgres import Postgres

    with Postgres() as cluster:
        yield cluster


def server_starter(request, folder):
    numbers = itertools.count()
    with contextlib.ExitStack() as running:
        def start(*flags, **options):
            if ON_POSTGRES and "database" not in options:
                options["database"] = request.getfixturevalue("postgres").fresh_database()
            server = harness.Server(folder / f"server{next(numbers)}", *flags, **options)
            running.callback(server.stop)
            return server.start()

        yield start


@pytest.fixture
def start_server(request, tmp_path):
    """Starts a server with more flags, and stops it after the test."""
    yield from server_starter(request, tmp_path)


@pytest.fixture(scope="module")
def start_module_server(request, tmp_path_factory):
    """The same, for a server that the tests of one file share."""
    yield from server_starter(request, tmp_path_factory.mktemp("shared"))


@pytest.fixture
def games(tmp_path):
    """The games folder of `server`: fill it in a fixture that comes first, or reload."""
    folder = tmp_path / "games"
    folder.mkdir()
    return folder


@pytest.fixture
def server(start_server, games):
    return start_server("--games", games)


@pytest.fixture(scope="session")
def runjudge():
    return harness.runjudge


@pytest.fixture(scope="session")
def bot():
    return harness.bot


@pytest.fixture(scope="session")
def shared_inputs():
    """Recordings of human play, which are kept beside the checkout and not in it."""
    folder = harness.ROOT.parent / "shared" / "inputs"
    if not folder.is_dir():
        pytest.skip("the recordings in ../shared/inputs are absent")
    return folder


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """The paths of a self-signed certificate for 127.0.0.1 and of its key."""
    folder = tmp_path_factory.mktemp("tls")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-nodes", "-subj", "/CN=test",
                    "-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=IP:127.0.0.1",
                    "-keyout", "key.pem", "-out", "cert.pem"],
                   cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem", folder / "key.pem"
