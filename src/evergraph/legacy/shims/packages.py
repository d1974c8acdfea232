"""`pkg_resources`, once part of setuptools: versions, data files and entry points of packages."""

from __future__ import annotations

import importlib
import os
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from typing import BinaryIO

from packaging import requirements, utils
from packaging.version import Version, parse as parse_version

# Libraries ask which of these is installed, to check TensorFlow's version.
_TENSORFLOW, _TENSORFLOW_VERSION = ("tensorflow", "tensorflow-gpu", "tensorflow-cpu"), "1.15.5"


class ResolutionError(Exception):
    """A requirement is not met."""


class DistributionNotFound(ResolutionError):
    """The package is not installed."""


class VersionConflict(ResolutionError):
    """Another version of the package is installed."""


class Distribution:
    def __init__(self, project_name: str, version: str, location: str) -> None:
        self.project_name, self.version, self.location = project_name, version, location
        self.key = project_name.lower().replace("_", "-")

    @property
    def parsed_version(self) -> Version:
        return parse_version(self.version)

    def __str__(self) -> str:
        return f"{self.project_name} {self.version}"


class Requirement(requirements.Requirement):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.project_name, self.key = self.name, self.name.lower().replace("_", "-")
        self.specs = [(limit.operator, limit.version) for limit in self.specifier]

    @classmethod
    def parse(cls, text: str) -> Requirement:
        return cls(text)

    def __contains__(self, item: Distribution | str) -> bool:
        return self.specifier.contains(item if isinstance(item, str) else item.version, prereleases=True)


def parse_requirements(strs: str | Iterable[str]) -> Iterator[Requirement]:
    for text in [strs] if isinstance(strs, str) else strs:
        lines = (line.partition("#")[0].strip() for line in text.splitlines())
        yield from map(Requirement, filter(None, lines))


def _described(found: metadata.Distribution) -> Distribution:
    return Distribution(found.name, found.version, str(found.locate_file("")))


def get_distribution(dist: str | Requirement) -> Distribution:
    wanted = Requirement(str(dist))
    if utils.canonicalize_name(wanted.name) in _TENSORFLOW:
        found = Distribution(
            wanted.name, _TENSORFLOW_VERSION, os.path.dirname(resource_filename("evergraph", ""))
        )
    else:
        try:
            found = _described(metadata.distribution(wanted.name))
        except metadata.PackageNotFoundError:
            raise DistributionNotFound(f"The '{wanted}' distribution was not found") from None
    if found not in wanted:
        raise VersionConflict(f"{found} is installed, but {wanted} is required")
    return found


def require(*wanted: str | Iterable[str]) -> list[Distribution]:
    """Checks the named packages, and not what they need in turn."""
    parsed = (one for text in wanted for one in parse_requirements(text))
    return [get_distribution(one) for one in parsed if not one.marker or one.marker.evaluate()]


class _WorkingSet:
    def __iter__(self) -> Iterator[Distribution]:
        installed = {found.key: found for found in map(_described, reversed([*metadata.distributions()]))}
        return iter({**installed, "tensorflow": get_distribution("tensorflow")}.values())

    @property
    def by_key(self) -> dict[str, Distribution]:
        return {found.key: found for found in self}


working_set = _WorkingSet()


def iter_entry_points(group: str, name: str | None = None) -> Iterator[metadata.EntryPoint]:
    return (point for point in metadata.entry_points(group=group) if name in (None, point.name))


def resource_filename(package_or_requirement: str, resource_name: str) -> str:
    """Resources lie beside the named module, which need not be a package."""
    module = importlib.import_module(package_or_requirement)
    folder = os.path.dirname(module.__file__) if module.__file__ else next(iter(module.__path__))
    return os.path.join(folder, *filter(None, resource_name.split("/")))


def resource_stream(package_or_requirement: str, resource_name: str) -> BinaryIO:
    return open(resource_filename(package_or_requirement, resource_name), "rb")


def resource_string(package_or_requirement: str, resource_name: str) -> bytes:
    with resource_stream(package_or_requirement, resource_name) as file:
        return file.read()


def resource_exists(package_or_requirement: str, resource_name: str) -> bool:
    return os.path.exists(resource_filename(package_or_requirement, resource_name))


def resource_isdir(package_or_requirement: str, resource_name: str) -> bool:
    return os.path.isdir(resource_filename(package_or_requirement, resource_name))


def resource_listdir(package_or_requirement: str, resource_name: str) -> list[str]:
    return os.listdir(resource_filename(package_or_requirement, resource_name))


def declare_namespace(packageName: str) -> None:
    package = sys.modules[packageName]
    package.__path__ = pkgutil.extend_path(package.__path__, packageName)
