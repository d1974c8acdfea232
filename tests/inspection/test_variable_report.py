"""The report as a function, and its page in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
import tensorflow as tf

import evergraph

MARKUP = "</script><img src=x onerror=\"document.title='run'\">&amp;{{script}}<!--"
# It uses the page as a reader would, and leaves what it saw in the title.
READER = """<script>
const seen = {}, all = (selector) => [...document.querySelectorAll(selector)];
const text = (selector) => document.querySelector(selector).textContent;
const type = (value) => Object.assign(all("#search")[0], { value }).dispatchEvent(new Event("input"));
seen.title = document.title;
seen.totals = all("#totals dd").map((each) => each.textContent);
seen.tiles = all(".tile").length;
type("block");
[seen.found, seen.rows] = [text("#found"), all("#rows .row").length];
type("block_42/w_7 float32");
all("#rows .row").at(-1).click();
seen.chosen = text("#details h2");
type("onerror");
all("#rows .row").at(-1).click();
[seen.markup, seen.images] = [text("#details h2"), all("img").length];
type("");
all(".tile")[0].click();
seen.crumbs = all("#crumbs button").length;
document.title = JSON.stringify(seen);
</script>"""


def test_the_function_reports_on_the_default_graph(monkeypatch):
    monkeypatch.chdir(os.path.dirname(__file__))
    x = tf.ones([1, 3])
    tf.layers.dense(tf.layers.dense(x, 2), 2)
    tf.Variable(1.0, name="v"), tf.Variable(1.0, name="v"), tf.get_variable("v", [])

    report = evergraph.variable_report()

    assert "7 variables with 17 elements" in str(report)
    assert "separate from dense/kernel" in report.why("dense_1/kernel")
    assert '"v" was in use, so it got a number. The variable made at test_variable_report.py:' in report.why(
        "v_1"
    )
    assert 'The name asked for was "v"' in report.why("v_2")
    assert html.unescape(re.search('srcdoc="([^"]*)"', report._repr_html_())[1]) == report.as_html()


def test_the_page_holds_10000_variables_and_shows_markup_as_text(tmp_path):
    if (browser := shutil.which("chromium") or shutil.which("google-chrome")) is None:
        pytest.skip("needs chromium or google-chrome on the PATH")
    tf.Variable(tf.zeros([10, 10]), name="w")
    stored = tf.train.export_meta_graph()
    (variable,) = [node for node in stored.graph_def.node if node.name == "w"]
    stored.graph_def.ClearField("node")
    for name in [MARKUP, *(f"block_{index // 10}/w_{index % 10}" for index in range(9999))]:
        variable.name = name
        stored.graph_def.node.append(variable)
    (tmp_path / "model.meta").write_bytes(stored.SerializeToString())
    page = tmp_path / "page.html"
    page.write_text(evergraph.variable_report(tmp_path / "model.meta").as_html() + READER, "utf-8")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--window-size=1200,800",
        "--dump-dom",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)

    command = [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=True).stdout

    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", shown)[1]))
    assert seen["title"].startswith("Variables of ")
    assert seen["totals"] == ["10,000", "1,000,000", "0", "4 MB"]
    assert seen["tiles"] > 1000 and seen["crumbs"] == 2
    assert seen["found"] == "9,999 of 10,000" and 0 < seen["rows"] < 50
    assert seen["chosen"] == "block_42/w_7"
    assert (seen["markup"], seen["images"]) == (MARKUP, 0)


def test_parts_have_the_scope_and_the_sharing_of_their_whole():
    with tf.variable_scope("net", reuse=tf.AUTO_REUSE, partitioner=tf.fixed_size_partitioner(2)):
        tf.get_variable("table", [4])
        tf.get_variable("table", [4])

    report = evergraph.variable_report()

    assert 'in the variable scope "net".' in report.why("net/table")
    assert "It is shared at" in report.why("net/table/part_1")
    assert "The name asked for" not in report.why("net/table")


def test_a_variable_whose_op_got_a_number_is_found_by_the_name_asked_for():
    tf.constant(1.0, name="weights")
    tf.get_variable("weights", [])

    assert evergraph.variable_report().why("weights").startswith("weights_1 is")
