"""Print, as Markdown, which of TensorFlow 1.15's public names evergraph has.

surface.txt lists the names, and repositories.json those that each of some published repositories uses.
A name that resolves is necessary, not sufficient: the tests show that it works.
"""

import collections
import functools
import json
from pathlib import Path

import evergraph

HERE = Path(__file__).parent


@functools.cache
def resolves(name: str) -> bool:
    import tensorflow

    try:
        functools.reduce(getattr, name.split(".")[1:], tensorflow)
    except AttributeError:
        return False
    return True


def namespace_table(names: list[str]) -> list[str]:
    parents = {name.split(".")[1] for name in names if name.count(".") > 1}
    groups = collections.defaultdict(list)
    for name in names:
        first = name.split(".")[1]
        groups[f"tf.{first}" if first in parents else "tf"].append(resolves(name))
    rows = [f"| `{group}` | {sum(found)} | {len(found)} |" for group, found in sorted(groups.items())]
    total = f"| All | {sum(map(resolves, names))} | {len(names)} |"
    return ["| Namespace | evergraph has | 1.15 has |", "|---|--:|--:|", *rows, total]


def repository_table(repositories: dict[str, list[str]]) -> list[str]:
    rows = []
    for repository, names in sorted(repositories.items()):
        if missing := [f"`{name}`" for name in names if not resolves(name)]:
            rows.append(f"| {repository} | {len(missing)} | {', '.join(missing[:3])} |")
    whole = len(repositories) - len(rows)
    summary = f"evergraph has every name used by {whole} of {len(repositories)} repositories."
    return [summary, "", "| Repository | Missing names | Among them |", "|---|--:|---|", *rows]


def main() -> None:
    evergraph.install()
    names = (HERE / "surface.txt").read_text(encoding="utf-8").split()
    repositories = json.loads((HERE / "repositories.json").read_text(encoding="utf-8"))
    print(*namespace_table(names), "", *repository_table(repositories), sep="\n")


if __name__ == "__main__":
    main()
