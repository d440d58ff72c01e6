"""What is shipped."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOT_SHIPPED = {"tests", "benchmarks", "docs", "build", "dist", "aug-out"}


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    """setuptools drops a directory that pyproject.toml does not list, and says nothing."""
    source = shutil.copytree(
        ROOT,
        tmp_path / "source",
        ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", *NOT_SHIPPED),
    )
    files = {path.relative_to(source) for path in source.rglob("*") if path.is_file()}
    expected = {
        f"augnlu/{path.as_posix()}"
        for path in files
        if len(path.parts) > 1 or path.suffix in (".py", ".typed")
    }
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
