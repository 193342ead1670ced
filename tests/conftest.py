"""Keeps what the tests name and approve out of the user's own state directory."""
import pytest


@pytest.fixture(scope="session", autouse=True)
def state_directory(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield
