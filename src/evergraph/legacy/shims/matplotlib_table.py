"""The shims of Matplotlib."""

from __future__ import annotations

from evergraph.legacy.shims.rows import (
    Kind,
    alike,
    module,
    moved,
    renamed_methods,
    rewritten,
    took,
)

CALL, RESULT = Kind.CALL, Kind.RESULT
_PYPLOTS = ("matplotlib.pyplot", "matplotlib.pylab", "pylab")
_LABELS = "one label for each tick"
MATPLOTLIB = [
    *took("matplotlib", "use", dropped="warn"),
    *moved("matplotlib.cm", "matplotlib.pyplot", "get_cmap"),
    *moved("matplotlib.cm", "matplotlib.cm", "spectral=nipy_spectral"),
    *rewritten("matplotlib.cm", "plots", register_cmap="matplotlib.colormaps.register"),
    *rewritten("matplotlib.mlab", "plots", normpdf="scipy.stats.norm.pdf"),
    *alike("matplotlib:RcParams", "__setitem__", "plots:set_option", CALL, "one string for a LaTeX preamble"),
    *alike("matplotlib.style", "use context", "plots:with_style", RESULT, '"seaborn-v0_8"'),
    *rewritten(
        "matplotlib.axes:Axes",
        "plots",
        CALL,
        set_adjustable='"box"',
        set_xticklabels=_LABELS,
        set_yticklabels=_LABELS,
    ),
    *alike("matplotlib.axes:Axes", "set_xticks set_yticks", "plots:set_ticks", RESULT, "`minor` by keyword"),
    *alike("matplotlib.axes:Axes", "set_xlim set_ylim", "plots:set_limits", CALL, "finite limits"),
    *alike("matplotlib.pyplot", "xlim ylim", "plots:set_limits", CALL, "finite limits"),
    module("mpl_toolkits.axes_grid", "mpl_toolkits.axes_grid1"),
    *(
        shim
        for pyplot in _PYPLOTS
        for shim in (
            *rewritten(pyplot, "plots", hold="needless"),
            *rewritten(pyplot, "plots", CALL, colorbar="colorbar(..., ax=axes)", show="show(block=...)"),
            *alike(pyplot, "xticks yticks", "plots:ticks", CALL, _LABELS),
            *took(pyplot, "tight_layout", "pad h_pad w_pad rect"),
        )
    ),
    *rewritten("matplotlib.pyplot", "plots", CALL, gca="pyplot.axes(...)"),
    *rewritten("matplotlib.figure:Figure", "plots", CALL, gca="figure.add_subplot(...)"),
    *alike("mpl_toolkits.mplot3d:Axes3D", "__init__", "plots:axes_3d", RESULT, "figure.add_subplot(...)"),
    *rewritten("matplotlib.axes:Axes", "plots", hold="needless", set_color_cycle="set_prop_cycle"),
    *alike(
        "matplotlib.pyplot",
        "xscale yscale semilogx semilogy",
        "plots:set_scale",
        RESULT,
        "`base` for `basey`",
    ),
    *alike(
        "matplotlib.axes:Axes", "set_xscale set_yscale semilogx semilogy", "plots:set_scale", RESULT, "`base`"
    ),
    *alike(
        "matplotlib.lines:Line2D", "set_data set_xdata set_ydata", "plot_options:with_points", RESULT, "lists"
    ),
    *took("matplotlib.patches:Rectangle", "__init__", "self xy width height angle"),
    *took("matplotlib.patches:Ellipse", "__init__", "self xy width height angle"),
    *took("matplotlib.patches:Polygon", "__init__", "self xy closed"),
    *alike("matplotlib.pyplot", "title xlabel ylabel", "plot_options:in_any_case", RESULT, "lower case"),
    *alike(
        "matplotlib.axes:Axes",
        "set_title set_xlabel set_ylabel",
        "plot_options:in_any_case",
        RESULT,
        "lower case",
    ),
    *renamed_methods("matplotlib.axis:Tick", "label=label1"),
    *renamed_methods("matplotlib.legend:Legend", "legendHandles=legend_handles"),
    *renamed_methods("matplotlib.colorbar:Colorbar", "set_clim=mappable.set_clim"),
    *renamed_methods("mpl_toolkits.mplot3d:Axes3D", "w_xaxis=xaxis w_yaxis=yaxis w_zaxis=zaxis"),
    *renamed_methods("matplotlib.axes:Axes", "set_axis_bgcolor=set_facecolor"),
    *rewritten("matplotlib.backend_bases:FigureCanvasBase", "plots", set_window_title="that of the manager"),
    *rewritten("matplotlib.backends.backend_agg:FigureCanvasAgg", "plots", tostring_rgb="buffer_rgba()"),
    *(
        shim
        for figure, axes, subplot in (
            *((pyplot, pyplot, "subplot") for pyplot in _PYPLOTS),
            ("matplotlib.figure:Figure", "matplotlib.axes:Axes", "add_subplot"),
        )
        for shim in (
            *alike(figure, subplot, "plots:subplot", CALL, "integers"),
            *took(figure, subplot, renamed="axisbg=facecolor"),
            *took(figure, "savefig", dropped="figsize frameon papertype"),
            *rewritten(figure, "plots", CALL, savefig="without the options that it does not know"),
            *rewritten(axes, "plots", CALL, legend='loc="best"'),
            *took(axes, "hist hist2d", renamed="normed=density"),
            *took(axes, "boxplot", renamed="labels=tick_labels"),
            *alike(axes, "bar", "plots:bar", CALL, "`x` for `left`"),
            *rewritten(axes, "plot_options", CALL, barh="`y` for `bottom`"),
            *alike(axes, "plot", "unequal_rows:as_points", CALL, "numbers, or arrays, but not both"),
            *alike(axes, "plot text", "plot_options:in_any_case", RESULT, "lower case"),
            *alike(axes, "bar barh plot scatter", "plot_options:with_old_colors", RESULT, "today's colours"),
            *rewritten(axes, "plot_options", RESULT, imshow='origin="lower", and limits in the norm'),
            *took(axes, "grid", renamed="b=visible"),
            *took(axes, "annotate", renamed="s=text"),
            *took(axes, "stem", dropped="use_line_collection"),
            *alike(axes, "tick_params", "plots:tick_params", RESULT, "True and False"),
        )
    ),
]
