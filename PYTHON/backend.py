"""The build back end: scikit-build-core's, after which auditwheel copies in the libraries that the wheel needs.

The copies get names of their own, so that ours and another package's libgomp.so.1 cannot take each other's place.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scikit_build_core import build

build_sdist = build.build_sdist
get_requires_for_build_sdist = build.get_requires_for_build_sdist
get_requires_for_build_wheel = build.get_requires_for_build_wheel


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    with TemporaryDirectory() as plain, TemporaryDirectory() as repaired:
        wheel = Path(plain, build.build_wheel(plain, config_settings))
        subprocess.run([sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", repaired, wheel], check=True)
        (wheel,) = Path(repaired).iterdir()
        shutil.move(wheel, Path(wheel_directory, wheel.name))
        return wheel.name
