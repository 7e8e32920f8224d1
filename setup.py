"""Gives the wheel the crate's version and description. All else is in pyproject.toml."""

import sys
from pathlib import Path

from setuptools import setup

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

crate = tomllib.loads(Path("Cargo.toml").read_text(encoding="utf-8"))["package"]
setup(version=crate["version"], description=crate["description"], keywords=crate["keywords"])
