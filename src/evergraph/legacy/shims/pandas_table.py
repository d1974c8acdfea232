"""The shims of pandas."""

from __future__ import annotations

from evergraph.legacy.shims.rows import (
    Kind,
    Shim,
    alike,
    module,
    moved,
    renamed_methods,
    rewritten,
    took,
)

CALL, RESULT = Kind.CALL, Kind.RESULT
_UNNAMED = "called after rename_axis(None), where a column has the name of the index"
_GROUPS = "pandas.core.groupby.generic:DataFrameGroupBy"
_DATES = "pandas.core.indexes.accessors:DatetimeProperties"
_RESAMPLER = "pandas.core.resample:Resampler"
_NUMERIC = "numeric_only=True"
PANDAS = [
    # These come first, since `by_level` reads the name of the method that it stands before.
    *(
        shim
        for table in ("pandas:DataFrame", "pandas:Series")
        for shim in alike(table, "max mean median min std sum", "pandas_reductions:by_level", CALL, "groupby")
    ),
    Shim("pandas.np", "numpy", "numpy"),
    *moved("pandas", "datetime", "datetime"),
    *moved("pandas", "pandas.plotting", "scatter_matrix"),
    *moved("pandas.io.json", "pandas", "json_normalize"),
    *rewritten(
        "pandas",
        "pandas",
        value_counts="Series.value_counts",
        rolling_mean="rolling().mean()",
        rolling_std="rolling().std()",
        ewma="ewm().mean()",
    ),
    *rewritten("pandas", "pandas_columns", RESULT, concat="sort=True", read_json="sort_index(axis=1)"),
    *alike("pandas:DataFrame", "__init__", "pandas_columns:construct", RESULT, "columns="),
    *took("pandas", "concat", "objs axis join"),
    *took("pandas", "read_csv read_table", "filepath_or_buffer sep delimiter header names index_col usecols"),
    *alike("pandas", "read_csv read_table", "pandas:read_csv", CALL, "sep, on_bad_lines and squeeze()"),
    *took("pandas", "read_excel", "io sheet_name header", renamed="sheetname=sheet_name", dropped="encoding"),
    *took("pandas", "get_dummies", dtype="uint8"),
    *alike(
        "pandas.core.strings.accessor:StringMethods", "replace", "pandas:replace_text", RESULT, "regex=False"
    ),
    *(
        shim
        for owner in ("pandas", "pandas:DataFrame")
        for shim in (
            *alike(owner, "merge", "pandas_merge:grouped_by_key", RESULT, "sort_values"),
            *alike(owner, "merge", "pandas_merge:with_keys_and_index", CALL, "keys or an index, not both"),
        )
    ),
    *took("pandas:DataFrame", "drop", "self labels axis"),
    *took("pandas:DataFrame", "dropna", "self axis how"),
    *took("pandas:DataFrame", "any", "self axis"),
    *took("pandas:DataFrame", "pivot", "self index columns values"),
    *took("pandas:DataFrame", "sort_values", "self by axis ascending inplace"),
    *took("pandas:DataFrame", "drop_duplicates", "self subset keep inplace"),
    *took("pandas:DataFrame", "reset_index", "self level drop inplace"),
    *took("pandas.core.strings.accessor:StringMethods", "split rsplit", "self pat n expand"),
    *rewritten("pandas", "pandas", RESULT, set_option="the option's full name"),
    *moved("pandas.compat", "io", "BytesIO StringIO"),
    *(module(f"pandas.{name}", "pandas.plotting") for name in ("tools", "tools.plotting")),
    *rewritten("pandas:Series", "pandas", reshape="to_numpy().reshape", nonzero="to_numpy().nonzero"),
    *alike("pandas:Series", "__getitem__", "pandas:with_new_axis", CALL, "to_numpy()[:, None]"),
    *rewritten("pandas:Index", "pandas", get_values="to_numpy()"),
    *rewritten("pandas:DataFrame", "pandas", sort="sort_values", reindex_axis="reindex", from_csv="read_csv"),
    *rewritten("pandas:DataFrame", "pandas", CALL, sort_index="sort_values", to_dict='"records" in full'),
    *alike(_GROUPS, "mean median std var", "pandas:of_numbers", CALL, "numeric_only=True"),
    *alike(_GROUPS, "__getitem__", "pandas:with_listed_columns", CALL, "a list of columns"),
    *alike(_DATES, "week weekofyear", "pandas:weekofyear", Kind.METHOD, "isocalendar().week"),
    *rewritten(_DATES, "pandas", weekday_name="day_name()"),
    *renamed_methods("pandas:DataFrame", "applymap=map"),
    *took("pandas:DataFrame", "to_feather to_parquet to_stata", renamed="fname=path"),
    *alike("pandas:DataFrame", "groupby merge pivot_table sort_values", "pandas:by_column", CALL, _UNNAMED),
    *alike("pandas", "merge pivot_table", "pandas:by_column", CALL, _UNNAMED),
    *alike(
        "pandas:DataFrame", "corr cov mean median std var", "pandas:of_numbers", CALL, "numeric_only=True"
    ),
    *alike(
        "pandas:DataFrame", "corrwith kurt kurtosis quantile sem skew", "pandas:of_numbers", CALL, _NUMERIC
    ),
    *alike(_RESAMPLER, "mean median std var", "pandas:of_numbers", CALL, _NUMERIC),
    *renamed_methods(_RESAMPLER, "pad=ffill backfill=bfill"),
    *alike(_GROUPS, "agg aggregate transform", "pandas_reductions:of_number_columns", CALL, _NUMERIC),
    *alike(
        "pandas.core.groupby.generic:SeriesGroupBy",
        "agg aggregate",
        "pandas_reductions:with_new_names",
        RESULT,
        "agg(name=function)",
    ),
    *rewritten("pandas", "pandas_reductions", CALL, pivot_table="called with `values`"),
    *rewritten("pandas:DataFrame", "pandas_reductions", CALL, pivot_table="called with `values`"),
    *rewritten("pandas:Series", "pandas_reductions", RESULT, value_counts='counts that are named "count"'),
    *rewritten("pandas:Series", "pandas_reductions", ptp="max() - min()"),
    *rewritten("pandas", "pandas_times", CALL, to_datetime='format="mixed"', date_range="`inclusive`"),
    *rewritten("pandas:Series", "pandas_times", CALL, astype="dt.floor, dt.days or CategoricalDtype"),
    *alike("pandas:DatetimeIndex", "week weekofyear", "pandas_times:week", Kind.METHOD, "isocalendar().week"),
    *rewritten("pandas:DatetimeIndex", "pandas", weekday_name="day_name()"),
    *alike("pandas:DataFrame", "__getitem__ __init__", "pandas:with_lists", CALL, "a list for a set"),
    *alike("pandas:Index", "__or__", "pandas:union", CALL, "union"),
    *alike("pandas:Index", "__and__", "pandas:intersection", CALL, "intersection"),
    *rewritten("pandas:Index", "pandas", contains="`in`"),
    *renamed_methods("pandas:Index", "is_monotonic=is_monotonic_increasing"),
    *renamed_methods("pandas:Series", "is_monotonic=is_monotonic_increasing"),
    *rewritten("pandas:Series", "pandas", CALL, between='inclusive="both" or "neither"'),
    *rewritten("pandas:DataFrame", "pandas", lookup="at", from_items="DataFrame(dict(items))"),
    *rewritten("pandas:DataFrame", "pandas", CALL, dropna="`how` or `thresh`, not both"),
    *alike("pandas", "concat", "pandas:join_axes", CALL, "reindex for `join_axes`"),
    *took("pandas:DataFrame", "set_index", "self keys drop append inplace"),
    *took("pandas:DataFrame", "info", renamed="null_counts=show_counts"),
    *moved("pandas.io.common", "pandas.errors", "EmptyDataError"),
    module("pandas.util.testing", "pandas.testing"),
    *(
        shim
        for table in ("pandas:DataFrame", "pandas:Series")
        for shim in (
            *rewritten(table, "pandas", clip_lower="clip", clip_upper="clip", convert_objects="to_numeric"),
            *rewritten(table, "pandas", CALL, set_axis="without `inplace`"),
            *rewritten(table, "pandas_reductions", mad="(x - x.mean()).abs().mean()"),
            *rewritten(table, "pandas_reductions", CALL, resample="resample(...).agg(how)"),
            *rewritten(
                table,
                "pandas",
                as_matrix="to_numpy()",
                get_values="to_numpy()",
                append="pandas.concat",
                ix="loc or iloc",
                get_value="at",
                set_value="at",
            ),
            *renamed_methods(table, "iteritems=items"),
            *rewritten(table, "pandas", CALL, fillna="ffill or bfill"),
            *took(table, "to_csv", "self path_or_buf sep", renamed="line_terminator=lineterminator"),
        )
    ),
]
