"""Names and calls that the installed Keras or TensorLayer lacks, and another release has."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Collection
from importlib import metadata

from packaging.version import Version

from evergraph.inspection.check.findings import Finding, Verdict
from evergraph.inspection.requirements import packages, releases
from evergraph.inspection.requirements.log_keys import LogKey
from evergraph.legacy import keras_release
from evergraph.legacy.shims.keras.other_releases import SUPPLIED


def _installed(library: str) -> str | None:
    if library == "keras":
        return keras_release.installed_version()
    return next((found.version for found in metadata.distributions(name=library)), None)


def _judge(name: str, having: Collection[str]) -> Finding | None:
    library = name.partition(".")[0]
    known, installed = packages.OLD[library], _installed(library)
    release = installed or known.releases.split()[0]
    is_supplied = SUPPLIED.fullmatch(name) and not release.startswith("1.")
    if is_supplied or not releases.lacks(library, release, having):
        return None
    earlier = [each for each in having if Version(each) < Version(release)]
    nearest = max(earlier, key=Version) if earlier else min(having, key=Version)
    title = releases.TITLES[library]
    problem = (
        f"was last in {title} {nearest}" if earlier else f"is in {title} {nearest}, and not in {release}"
    )
    options = "--no-deps " if nearest == known.bare else ""
    repair = f"Use that release: python -m pip install {options}{library}=={nearest}"
    return Finding(Verdict.BROKEN if installed else Verdict.NOTE, name, problem, repair)


def judge_name(name: str) -> Finding | None:
    found = releases.releases_with(name)
    return found and _judge(*found)


def judge_call(name: str, call: ast.Call) -> Finding | None:
    if judge_name(name):  # The name has its own finding.
        return None
    for form in releases.forms_of(name, call):
        if (having := releases.releases_taking(form)) and (finding := _judge(form, having)):
            return finding
    return None


def judge_log_key(read: LogKey) -> Finding | None:
    """A read that would raise gets the other spelling from a shim. Any other finds nothing."""
    finding = _judge("keras", read.releases) if _installed("keras") and not read.is_required else None
    if finding is None:
        return None
    return dataclasses.replace(finding, verdict=Verdict.NOTE, name=f'The log key "{read.key}"')


def judge_method(keyword: releases.MethodKeyword) -> Finding | None:
    return _judge(keyword.form, keyword.releases)
