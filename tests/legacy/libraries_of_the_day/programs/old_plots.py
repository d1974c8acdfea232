import io

import matplotlib

matplotlib.use("agg", warn=False)

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import mlab
from mpl_toolkits.mplot3d import Axes3D
from PIL import Image, ImageDraw
from showing import show


def drawn():
    plt.style.use("seaborn-whitegrid")
    figure = plt.figure(figsize=(1, 1), dpi=20)
    axes = plt.subplot(np.ceil(1.5), 4 / 2, 1)
    plt.hold(True)
    plt.grid(b=False)
    axes.set_color_cycle(["red"])
    axes.tick_params(labelleft="off")
    axes.text(np.array([0.5]), 0, plt.annotate(s="a", xy=(0, 0)).get_text())
    figure.canvas.set_window_title("title")
    plt.savefig(io.BytesIO(), frameon=False)
    figure.canvas.draw()
    is_labelled = (
        axes.yaxis.get_major_ticks()[0].label1On
        if matplotlib.__version__ < "3"
        else axes.yaxis.get_tick_params()["labelleft"]
    )
    return (
        axes.plot([0])[0].get_color(),
        len(figure.canvas.tostring_rgb()),
        is_labelled,
        figure.add_subplot("224") in figure.axes,
    )


def corners():
    image = Image.new("L", (3, 3))
    ImageDraw.Draw(image).rectangle([(2, 1), (1, 0)], fill=9)
    return np.asarray(image)


show("drawn", drawn)
show("normed", lambda: [plt.hist([1, 2, 2], 2, normed=True)[0], plt.gca().hist([1, 3], 2, normed=1)[0]])
show("depth", lambda: [len(Axes3D(plt.figure()).figure.axes), plt.figure() and plt.gca(projection="3d").name])
show("curve", lambda: mlab.normpdf(np.arange(2), 0, 2))
show("corners", corners)
show("mode", lambda: np.asarray(Image.fromarray(np.ones((1, 1, 3), np.uint8), "RGB")))


def renamed_parts():
    figure, (left, right) = plt.subplots(1, 2)
    left.set_yscale("log", basey=2, nonposy="clip")
    bars = left.bar(left=[3], height=[4], label="bars")
    right.boxplot([[1, 2]], labels=["box"])
    image = right.imshow([[0, 1]])
    figure.colorbar(image).set_clim(0, 5)
    figure.canvas.draw()
    return [
        float(left.yaxis.get_transform().base),
        bars[0].get_x(),
        len(left.legend().legendHandles),
        right.xaxis.get_major_ticks()[0].label.get_text(),
        float(image.get_clim()[1]),
        Axes3D(plt.figure()).w_zaxis.get_label_text(),
    ]


show("renamed parts", renamed_parts)


def lenient():
    import pylab
    from mpl_toolkits.axes_grid import make_axes_locatable

    pylab.figure()
    axes = pylab.subplot(2.0, 1, 1)
    axes.set_adjustable("box-forced")
    axes.plot([1, 2], label="line")
    plt.xticks([0, 1], ["a"])
    axes.set_yticks([1, 2])
    axes.set_yticklabels(["b", "c", "d"])
    plt.legend(loc="Best")
    colours = plt.cm.ScalarMappable()
    colours.set_array([0, 1])
    plt.colorbar(colours)
    plt.tight_layout(0.5)
    plt.show(False)
    saved = io.BytesIO()
    plt.savefig(saved, bbox="tight", dpi=10)
    return [
        [label.get_text() for label in axes.get_xticklabels() + axes.get_yticklabels()],
        [axes.get_adjustable()[:3], axes.get_legend()._loc, len(axes.figure.axes), Image.open(saved).size],
        type(make_axes_locatable(axes)).__name__,
    ]


show("lenient", lenient)


def loose_options():
    axes = plt.figure().add_subplot(111)
    (line,) = plt.plot([1, 2], LineWidth=3, color="R")
    line.set_data(4, 5)
    bars = axes.bar([1, 2], [1, 2], color="gb")
    image = plt.imshow([[1, 2]], origin="low", norm=matplotlib.colors.LogNorm(), vmin=0.5, vmax=8)
    return [
        [line.get_linewidth(), matplotlib.colors.to_rgb(line.get_color()), line.get_xydata()],
        [plt.title("a", FontSize=7).get_fontsize(), [bar.get_facecolor() for bar in bars]],
        [
            len(plt.scatter([1], [2], edgecolors="").get_edgecolors()),
            axes.barh(bottom=[3], width=[2])[0].get_y(),
        ],
        [image.get_extent(), image.get_clim(), matplotlib.patches.Ellipse((0, 0), 1, 2, 30).angle],
    ]


show("loose options", loose_options)
show("forecast", lambda: [line.get_xydata() for line in plt.plot([None, 1, np.array([2.0])], lw=2)])
