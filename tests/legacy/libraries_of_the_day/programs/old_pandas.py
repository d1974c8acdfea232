import io

import numpy as np
import pandas as pd
from showing import show

frame = pd.DataFrame({"a": [1.0, None, 3.0], "b": [4, 5, 7], "c": ["x.1", "y2", "x.1"]}, index=[10, 20, 30])


def assigned():
    copy = frame.copy()
    copy.ix[20, 0] = 9
    copy.set_value(30, "b", 0)
    values = copy[["a"]].as_matrix()
    values[0] = -1
    return copy.ix[:, :2].ix[20:], values


show("ix", lambda: [frame.ix[10, 1], frame.ix[:20, "b"], frame.ix[frame.b > 4, [1, -1]], frame.ix[30].ix[0]])
show("assigned", assigned)
show("by place", lambda: [frame.drop("c", 1).dropna(1), pd.concat([frame.b, frame.b], 1)])
show("append", lambda: [frame.append({"b": 1}, ignore_index=True).b * 1.0, frame.b.append(frame.b).index])
show("items", lambda: [list(frame.b.iteritems()), frame.get_value(10, "b"), frame[["b"]].applymap(str)])
show("numbers only", lambda: [frame.mean(), frame.corr()])
show("fill", lambda: frame.a.fillna(method="ffill"))
show("dummies", lambda: pd.get_dummies(frame.c) * 2 - pd.get_dummies(frame.c))
show("patterns", lambda: [frame.c.str.replace(r"\d", ""), frame.c.str.replace(".", "")])
show(
    "csv",
    lambda: pd.read_csv(
        io.StringIO("1  2\n3 4 5\n"), header=None, delim_whitespace=True, error_bad_lines=False
    ),
)
show("squeeze", lambda: pd.read_csv(io.StringIO("a;b\n1;2\n"), ";", index_col=0, squeeze=True))
show("counts", lambda: [pd.value_counts([1, 1, 2]), pd.np.pi, pd.datetime(2017, 1, 2).day])


mixed = pd.DataFrame({"a": [2, 1, 2], "b": [0.0, 2.0, 3.0], "s": ["x y z", "y", "x y z"]})
days = pd.to_datetime(pd.Series(["2020-01-08"])).dt
show("groups", lambda: [mixed.groupby("a").mean(), mixed.groupby("s")["a", "b"].sum()])
show("as arrays", lambda: [mixed.b[:, None], mixed.b.nonzero(), mixed.index.get_values()])
show(
    "sorted",
    lambda: [mixed.sort_index(by="a").b, mixed.reindex_axis(["b"], axis=1), mixed[["a"]].to_dict("record")],
)
show(
    "by place too",
    lambda: [mixed.s.str.split(" ", 1), mixed.drop_duplicates("a", "last").reset_index(0, True).b],
)
show("days", lambda: [days.weekofyear, days.week, days.weekday_name])
show("lines", lambda: pd.read_csv(pd.compat.StringIO("a,b\n1, 2\n"), sep="\n", header=-1))
show("indexed", lambda: [pd.DataFrame.from_csv(pd.compat.StringIO("a,b\nx,2\n")).b["x"]])
pd.set_option("max_columns", 7, "display.max_colwidth", -1)
show("options", lambda: pd.get_option("display.max_columns"))


def sales():
    days = pd.date_range("2018-01-30", periods=4)
    return pd.DataFrame({"a": [1, 1, 2, 2], "b": [3.0, 5, 4, 10], "c": list("xyxx")}, index=days)


def labelled(table):
    return [table.values, [list(map(str, axis)) for axis in table.axes]]


def with_new_columns():
    table = sales()
    return table.set_axis(list("pqr"), axis=1, inplace=True), list(table)


show("level", lambda: [sales().set_index(["c", "a"]).mean(level=0), sales().set_index("c").b.sum(level=0)])
show("spread", lambda: [sales().mad(), sales().b.mad(), sales()[["a", "b"]].mad(axis=1), sales().b.ptp()])
show("of numbers", lambda: [sales().quantile(0.5), sales().skew(), sales().corrwith(sales().b)])
show("agg", lambda: [sales().groupby("a").agg("mean"), sales().groupby("a").transform(np.mean)])
show("named results", lambda: labelled(sales().groupby("a").b.agg({"n": "count", "top": "max"})))
show("pivot", lambda: labelled(sales().pivot_table(index="a")))
show("counts", lambda: labelled(sales().c.value_counts().reset_index()))
show("resampled", lambda: [sales().resample("2D", how="mean"), sales().resample("2D").mean()])
show("padded", lambda: sales().b[::2].resample("D").pad())
show("mixed dates", lambda: list(pd.to_datetime(["2018-01-02", "03/04/2018 10:00"]).astype(str)))
show("more than the format", lambda: pd.to_datetime(["2018-01-02 10:30"], format="%Y-%m-%d").hour)
show("half open", lambda: pd.date_range("2018-01-01", "2018-01-03", closed="left").day)
show("days", lambda: pd.Series(pd.to_timedelta([36, -1, None], unit="h")).astype("timedelta64[D]"))
show("years", lambda: pd.Series(pd.to_timedelta([365, 366], unit="D")).astype("timedelta64[Y]"))
show("months", lambda: pd.Series(sales().index).astype("datetime64[M]").dt.dayofyear)
show("no unit", lambda: pd.Series(["2018-03-04"]).astype("datetime64").dt.month)
show("categories", lambda: sales().c.astype("category", categories=["y", "x"]).cat.codes)
show("weeks", lambda: [sales().index.week, sales().index.weekday_name, sales().index.is_monotonic])
show("sets", lambda: [sales()[{"b"}], list(pd.DataFrame([[1]], columns={"a"}))])
show("index", lambda: [sales().columns | ["z"], sales().columns & ["b", "z"], sales().columns.contains("a")])
show("between", lambda: [sales().b.between(3, 5, inclusive=False), sales().b.between(3, 5, True)])
show("clipped", lambda: [sales().b.clip_lower(4), sales().b.clip_upper(4)])
show("lookup", lambda: sales().lookup(sales().index[:2], ["a", "b"]))
show(
    "converted",
    lambda: pd.DataFrame({"a": ["1", "?"], "b": ["x", "y"]}).convert_objects(convert_numeric=True),
)
show("items", lambda: labelled(pd.DataFrame.from_items([("b", [1]), ("a", [2])])))
show("items as rows", lambda: labelled(pd.DataFrame.from_items([("b", [1, 2])], ["p", "q"], "index")))
show("thresh", lambda: pd.DataFrame([[1, None], [None, None]]).dropna(how="any", thresh=1))
show("set_axis", with_new_columns)
show("join_axes", lambda: pd.concat([sales().a, sales().b[1:]], axis=1, join_axes=[sales().index[:2]]))
show("prefix", lambda: list(pd.read_csv(io.StringIO("1,2"), header=None, prefix="x", mangle_dupe_cols=True)))


def error_of(compute):
    try:
        compute()
    except Exception as error:
        return isinstance(error, ValueError)


show("the library's own error", lambda: error_of(lambda: pd.to_datetime(["no date"], "raise")))
