"""Importing optional dependencies."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from .errors import InputError


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or raise `InputError` with the command that installs `extra`."""
    package = module.partition(".")[0]
    if find_spec(package) is None:
        raise InputError(f"the feature needs {package}. In the project's root, run: pip install '.[{extra}]'")
    return import_module(module)
