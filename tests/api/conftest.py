"""Servers that have the game `tally`."""

import pytest

from harness import games as tally


@pytest.fixture(scope="module")
def tally_games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    tally.install(folder)
    return folder


@pytest.fixture(scope="module")
def tally_server(start_module_server, tally_games):
    """One server for a file's tests, each of which makes boards and names of its own."""
    return start_module_server("--games", tally_games)


@pytest.fixture
def own_tally_server(start_server, tally_games):
    return start_server("--games", tally_games)
