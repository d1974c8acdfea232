#!/usr/bin/env python3
"""Draw the step ratios in the table of docs/performance.md as docs/performance.png."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"

rows = re.findall(
    r"^\| `(\w+)` \| ([\d.]+) \|.* \| ([\d.]+) \|$", (DOCS / "performance.md").read_text(), re.M
)
rows.sort(key=lambda row: float(row[1]))
figure, axes = plt.subplots(figsize=(7, 4.6), layout="constrained")
for column, offset, label, colour in ((1, 0.2, "1.15.5", "#2a6f97"), (2, -0.2, "2.22, compat.v1", "#a9c7da")):
    ratios = [float(row[column]) for row in rows]
    bars = axes.barh([index + offset for index in range(len(rows))], ratios, 0.4, color=colour, label=label)
    axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
axes.axvline(1, color="#444", linewidth=0.8)
axes.set_yticks(range(len(rows)), [row[0] for row in rows])
axes.set_xlabel("TensorFlow's time for a step over evergraph's")
axes.spines[["top", "right"]].set_visible(False)
axes.legend(title="TensorFlow", frameon=False, loc="lower right")
figure.savefig(DOCS / "performance.png", dpi=110)
