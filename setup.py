"""Puts the face models into `models/` before building, so that the wheel works offline."""

import runpy

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py


class BuildWithFaceModels(build_py):
    def run(self) -> None:
        runpy.run_path("fetch.py")["fetch"]("models")
        super().run()


setup(
    packages=[*find_packages(include=["seqfer*"]), "seqfer.cli", "seqfer.models"],
    cmdclass={"build_py": BuildWithFaceModels},
)
