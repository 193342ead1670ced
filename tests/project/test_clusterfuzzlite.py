"""ClusterFuzzLite's configuration. Its build script is run in tests/harness/test_harnesses.py."""
import re

from support import ROOT


def test_the_fuzzers_run_on_the_system_that_they_are_built_on():
    """ClusterFuzzLite picks the image that runs them by base_os_version, and takes Ubuntu 20.04 if there is none."""
    tags = re.findall(r"^FROM \S+/base-builder:(\S+)$", (ROOT / ".clusterfuzzlite/Dockerfile").read_text(), re.M)
    settings = (ROOT / ".clusterfuzzlite/project.yaml").read_text()
    assert len(tags) == 1 and re.findall(r"^base_os_version: (\S+)$", settings, re.M) == tags
