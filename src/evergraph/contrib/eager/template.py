"""contrib's `make_template`, which has one more option than the public one."""

from __future__ import annotations

import functools
from typing import Any

from evergraph import variables
from evergraph.eager.function import defun
from evergraph.variables.request import Function


def make_template(
    name_: str,
    func_: Function,
    create_scope_now_: bool = False,
    unique_name_: str | None = None,
    custom_getter_: Function | None = None,
    create_graph_function_: bool = False,
    **kwargs: Any,
) -> variables.Template:
    if create_graph_function_:
        func_, kwargs = defun(functools.partial(func_, **kwargs)), {}
    return variables.make_template(name_, func_, create_scope_now_, unique_name_, custom_getter_, **kwargs)
