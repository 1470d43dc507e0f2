"""Lists the packages; everything else is in pyproject.toml.

setuptools would find `annotbot.codemods` and `annotbot.tracking` only through their symlinks, which a source
distribution or a Windows clone does not have.
"""

from setuptools import find_packages, setup

mapped = [f"annotbot.{name}" for name in find_packages(include=["codemods", "codemods.*", "tracking", "tracking.*"])]
setup(packages=sorted({*find_packages(include=["annotbot", "annotbot.*"]), *mapped}))
