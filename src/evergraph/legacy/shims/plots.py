"""What Matplotlib has removed or changed."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

from evergraph.legacy.shims.reporting import removed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.backend_bases import FigureCanvasBase
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

Function = Callable[..., Any]


def set_option(current: Callable[..., None], options: Any, key: str, value: Any) -> Any:
    """A LaTeX preamble used to be a list of lines."""
    if not (key.endswith(".preamble") and isinstance(value, (list, tuple))):
        return NotImplemented
    return current(options, key, "\n".join(value))


def gca(current: Function, figure: Any = None, **options: Any) -> Axes:
    """The current axes if they have the projection that was asked for, and otherwise new ones."""
    figure = figure or importlib.import_module("matplotlib.pyplot").gcf()
    if figure.axes and options == {"projection": figure.gca().name}:
        return figure.gca()
    return figure.add_subplot(**options)


def register_cmap(name: str | None = None, cmap: Any = None) -> None:
    matplotlib.colormaps.register(cmap, name=name, force=True)


def hold(*args: object) -> None:
    """Axes always keep what has been drawn, as `hold(True)` asked."""
    if args and args[-1] is False:
        raise NotImplementedError("Matplotlib has no hold(False) any more. Clear the axes before each plot.")


def set_limits(current: Function, *args: object, **options: object) -> object:
    """Until 2.1, a limit that was NaN or infinite raised no error. Here it leaves that end as it is."""

    def finite(limit: object) -> object:
        if isinstance(limit, list | tuple | np.ndarray):
            return [finite(each) for each in limit]
        return None if isinstance(limit, float | np.floating) and not np.isfinite(limit) else limit

    return current(*map(finite, args), **{name: finite(value) for name, value in options.items()})


def subplot(current: Function, *args: object, **options: object) -> object:
    """It took "211", and counts that were floats."""
    numbers = (int(each) if isinstance(each, str | float | np.floating) else each for each in args)
    return current(*numbers, **options)


def with_style(current: Function, style: object, *args: object, **options: object) -> object:
    def today(name: Any) -> object:
        renamed = name.replace("seaborn", "seaborn-v0_8", 1) if isinstance(name, str) else None
        return renamed if renamed in matplotlib.style.library else name

    return current(list(map(today, style)) if isinstance(style, list) else today(style), *args, **options)


def tick_params(current: Function, *args: object, **options: object) -> object:
    """Today the text "off" counts as true."""
    switches = {name: value == "on" for name, value in options.items() if str(value) in ("on", "off")}
    return current(*args, **options | switches)


def axes_3d(current: Function, axes: Axes, fig: Figure, *args: object, **options: object) -> None:
    """`Axes3D(figure)` added itself to the figure. Without that, the picture is empty."""
    adds_itself = options.pop("auto_add_to_figure", True)
    current(axes, fig, *args, **options)
    if adds_itself:
        fig.add_axes(axes)


def set_color_cycle(axes: Axes, clist: list[str] | None) -> None:
    axes.set_prop_cycle(None if clist is None else cycler("color", clist))


def set_window_title(canvas: FigureCanvasBase, title: str) -> None:
    if canvas.manager:
        canvas.manager.set_window_title(title)


def tostring_rgb(canvas: FigureCanvasAgg) -> bytes:
    return np.asarray(canvas.buffer_rgba())[..., :3].tobytes()


def normpdf(x: ArrayLike, mu: float, sigma: float) -> np.ndarray:
    return np.exp(-0.5 * ((np.asarray(x) - mu) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))


def set_scale(current: Function, *args: object, **options: object) -> object:
    """A scale's options were named after the axis, as `basey`."""
    stems = {
        "base": "base",
        "linscale": "linscale",
        "linthresh": "linthresh",
        "nonpos": "nonpositive",
        "subs": "subs",
    }
    old = {stem + axis: today for stem, today in stems.items() for axis in "xy"}
    return current(*args, **{old.get(name, name): value for name, value in options.items()})


def bar(current: Function, *args: object, **options: object) -> object:
    """The bars' places were `left`."""
    if "left" not in options:
        return NotImplemented
    return current(*args, x=options.pop("left"), **options)


def savefig(current: Function, *args: object, **options: Any) -> object:
    """The writers passed over options that they did not know, so misspelt ones went unnoticed."""
    known = """backend bbox_extra_artists bbox_inches dpi edgecolor facecolor fname format metadata
        orientation pad_inches pil_kwargs transparent"""
    kept = {name: value for name, value in options.items() if name in known.split()}
    if kept.keys() == options.keys():
        return NotImplemented
    if "quality" in options and str(options.get("format") or args[-1]).lower().endswith(("jpg", "jpeg")):
        kept["pil_kwargs"] = {"quality": options["quality"]}
    return current(*args, **kept)


def _fitted(labels: Iterable[Any], count: int) -> list[str]:
    """Ticks beyond the labels stayed blank, and labels beyond the ticks were not drawn."""
    return [*labels, *[""] * count][:count]


def _set_labels(
    axis: Axis, labels: Iterable[object], fontdict: Any = None, minor: bool = False, **options: Any
) -> object:
    fitted = _fitted(labels, len(axis.get_ticklocs(minor=minor)))
    return axis.set_ticklabels(fitted, minor=minor, **(fontdict or {}) | options)


def set_xticklabels(current: Function, axes: Axes, *args: Any, **options: Any) -> object:
    return _set_labels(axes.xaxis, *args, **options)


def set_yticklabels(current: Function, axes: Axes, *args: Any, **options: Any) -> object:
    return _set_labels(axes.yaxis, *args, **options)


def set_ticks(current: Function, axes: Axes, *args: object, **options: object) -> object:
    """The second argument was `minor`. Today's call would move the major ticks before it refuses that."""
    if len(args) == 2 and isinstance(args[1], int | float):
        removed("`minor` by position in set_xticks and set_yticks", "a keyword")
        return current(axes, args[0], minor=bool(args[1]), **options)
    return current(axes, *args, **options)


def ticks(current: Function, ticks: Any = None, labels: Any = None, **options: object) -> object:
    if ticks is None or labels is None:
        return NotImplemented
    return current(ticks, _fitted(labels, len(ticks)), **options)


def colorbar(current: Function, *args: object, ax: object = None, **options: object) -> object:
    """For colours that belong to no axes, it took room from the current ones."""
    if ax is not None:
        return NotImplemented
    return current(*args, ax=importlib.import_module("matplotlib.pyplot").gca(), **options)


def legend(current: Function, *args: object, loc: object = None, **options: object) -> object:
    """A place that it did not know meant "best"."""
    return current(*args, loc="best", **options) if isinstance(loc, str) else NotImplemented


def set_adjustable(current: Function, axes: Axes, adjustable: str, share: bool = False) -> object:
    return current(axes, "box", share) if adjustable == "box-forced" else NotImplemented


def show(current: Function, *args: bool, **options: object) -> object:
    return current(block=args[0]) if len(args) == 1 else NotImplemented
