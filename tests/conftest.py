"""What holds for a whole run of the tests: their order and their environment."""
import pytest


def pytest_collection_modifyitems(items):
    """The unit tests are few and long. Run last, they would leave the other processors idle."""
    items.sort(key=lambda item: item.path.parent.name != "unit")


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """The state directory is not the user's own. AddressSanitizer would hold back 256 MB of freed memory, which is more
    than a worker may have under a low --memory-limit."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("ASAN_OPTIONS", "quarantine_size_mb=32")
        yield
