"""Runs each cmocka program built from tests/unit."""
import pytest

from support import BUILD, ROOT, run


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("test_*.c")))
def test_unit(name, tmp_path):
    result = run(BUILD / "tests/unit" / name, cwd=tmp_path, memory=None, status=None)
    assert result.returncode == 0, result.stdout + result.stderr
