"""Records the names and keywords in each release of Keras and TensorLayer, for `evergraph requirements`."""

import collections
import contextlib
import importlib
import inspect
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import types

from tests.libraries import environment_with, folder_of
from tests.libraries.install import PIP

RELEASES = {"tensorlayer": "1.11.1 1.7.4", "keras": "1.2.2 2.0.8 2.1.6 2.2.4 2.3.1"}
# These need other packages, or are not for import.
SKIPPED = ("theano", "cntk", ".db", ".cli", ".contrib", "third_party")


METHODS = """compile evaluate evaluate_generator fit fit_generator flow flow_from_directory load_weights
    predict predict_generator save summary test_on_batch train_on_batch"""


def names_in(library):
    """Its modules and what they hold, each with whether it is the library's own, and its parameters."""
    package = importlib.import_module(library)
    for found in pkgutil.walk_packages(package.__path__, f"{library}."):
        if not any(part in found.name for part in SKIPPED):
            yield found.name, (True, None)
            with contextlib.suppress(ImportError, AttributeError):  # Some need a release of another package.
                importlib.import_module(found.name)
    modules = {name: module for name, module in sys.modules.items() if name.partition(".")[0] == library}
    for name, module in modules.items():
        if any(part in name for part in SKIPPED):
            continue
        for member, value in list(vars(module).items()):
            if not member.startswith("__"):
                is_own = is_from(library, value)
                yield f"{name}.{member}", (is_own, parameters_of(value) if is_own else None)


def methods_in(library):
    """Without `**`, through which a method takes only the keywords of Keras 1."""
    from evergraph.inspection.requirements.releases import METHODS_OF

    for owner, module in METHODS_OF.items() if library == "keras" else ():
        module = importlib.import_module(module)
        classes = [getattr(module, name) for name in (owner, "Sequential") if hasattr(module, name)]
        for method in METHODS.split():
            functions = [getattr(each, method) for each in classes if hasattr(each, method)]
            if functions:
                parameters = (each for f in functions for each in inspect.signature(f).parameters.values())
                named = {each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD}
                yield f"keras.{owner}.{method}()", (False, sorted(named))


def added_keywords(name, parameters):
    """Those that came with a release, and stayed."""
    releases = list(parameters)
    for keyword, taking in keywords_of(name.removesuffix("()"), parameters):
        if taking == releases[-len(taking) :]:
            yield keyword, taking


def parameters_of(value):
    """With `**` among them if it takes any keyword, as a decorator that renames old ones does."""
    if not issubclass(type(value), type | types.FunctionType):
        return None
    try:
        parameters = inspect.signature(value, follow_wrapped=False).parameters.values()
    except ValueError:
        return None
    named = (each for each in parameters if each.kind is not each.VAR_POSITIONAL)
    return ["**" if each.kind is each.VAR_KEYWORD else each.name for each in named]


def is_from(library, value):
    if type(value).__name__ == "LazyImport":  # TensorLayer's: any look at it imports a package.
        return True
    home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    return str(home).startswith(library)


def names_of(library, release):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, *PIP.split(), "-t", folder, f"{library}=={release}"], check=True)
        paths = [folder, folder_of("tensorlayer"), folder_of("keras-2.2.4")]
        environment = environment_with(os.pathsep.join(map(str, paths)))
        found = f"dict([*names_in({library!r}), *methods_in({library!r})])"
        code = f"from tests.libraries.record_names import *; print(json.dumps({found}))"
        command = [sys.executable, "-m", "evergraph", "exec", "--python", "3", sys.executable, "-c", code]
        return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def keywords_of(name, parameters):
    """Each keyword that one release names and another refuses, with the releases that may take it."""
    named = {keyword for each in parameters.values() for keyword in each or ()} - {"**"}
    for keyword in sorted(named):
        taking = [
            release for release, each in parameters.items() if each is None or {keyword, "**"} & {*each}
        ]
        if len(taking) < len(parameters):
            yield f"{name}.{keyword}", taking


def write(path, found):
    rows = collections.defaultdict(list)
    for name, releases in found:
        holder, _, member = name.rpartition(".")
        rows[holder, " ".join(releases)].append(member)
    lines = (
        f"{holder}\t{releases}\t{' '.join(names)}\n" for (holder, releases), names in sorted(rows.items())
    )
    path.write_text("".join(lines))


def main():
    from evergraph.inspection.requirements.releases import KEYWORDS, NAMES

    found = collections.defaultdict(dict)
    own = set()  # In another release, the same name may be an import.
    for library, releases in RELEASES.items():
        for release in releases.split():
            for name, (is_own, parameters) in names_of(library, release).items():
                found[name][release] = parameters
                if is_own:
                    own.add(name)
    write(NAMES, ((name, found[name]) for name in sorted(own)))
    keywords = [each for name in sorted(own) for each in keywords_of(name, found[name])]
    keywords += [each for name in found if name.endswith("()") for each in added_keywords(name, found[name])]
    write(KEYWORDS, keywords)


if __name__ == "__main__":
    main()
