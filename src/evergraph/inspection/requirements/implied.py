"""Packages that a project never imports, since a library loads them for one of its functions."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from evergraph.legacy.reachable import Source

_FUNCTIONS = {
    "ipywidgets": "tnrange tqdm_notebook",
    "lxml": "read_html",
    "openpyxl": "ExcelFile ExcelWriter read_excel to_excel",
    "pyarrow": "read_feather read_parquet to_feather to_parquet",
    "pydot": "model_to_dot plot_model",
    "tables": "HDFStore read_hdf to_hdf",
    "tabulate": "to_markdown",
    "xlrd": "ExcelFile read_excel",
}
# These take the name of the package that is to do the work.
_CHOICES = {
    "BeautifulSoup": ("html5lib", "lxml"),
    **dict.fromkeys(("ExcelWriter", "to_excel"), ("xlsxwriter",)),
    **dict.fromkeys(("read_parquet", "to_parquet"), ("fastparquet",)),
}
# Progress bars for notebooks, which programs often import under the name `tqdm`.
_NEED_WIDGETS = {"tnrange", "tqdm._tqdm_notebook", "tqdm.notebook", "tqdm_notebook"}


def implied_by(source: Source) -> Iterator[str]:
    nodes = list(ast.walk(source.tree)) if source.tree else []
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    imported = {getattr(node, "module", None) for node in nodes} | {
        node.name for node in nodes if isinstance(node, ast.alias)
    }
    if imported & _NEED_WIDGETS:
        yield "ipywidgets"
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if isinstance(call.func, ast.Attribute):
            name = call.func.attr
        elif isinstance(call.func, ast.Name) and call.func.id not in own:
            name = call.func.id
        else:
            continue
        yield from (package for package, functions in _FUNCTIONS.items() if name in functions.split())
        arguments = (*call.args, *(keyword.value for keyword in call.keywords))
        given = [each.value for each in arguments if isinstance(each, ast.Constant)]
        yield from (package for package in _CHOICES.get(name, ()) if package in given)
