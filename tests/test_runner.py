import csv
import io
import os
import sys
from xml.etree import ElementTree

import pytest

from ccgctx._util.errors import CcgctxError, InputError
from ccgctx.experiment.plots import plot_curves
from ccgctx.experiment.runner import run_cells
from ccgctx.experiment.tables import Estimate, csv_table, markdown_table
from ccgctx.grammar.dictionary import Dictionary

calls = []


def measure(data, scale=1):
    calls.append(data)
    if data == "bad":
        raise InputError("unusable", "data.txt", 3)
    if data == "fatal":
        os._exit(1)
    return {"sizes": (len(data), len(data) * scale)}


@pytest.fixture(autouse=True)
def _forget_calls():
    calls.clear()


def test_a_rerun_does_only_the_cells_that_are_new_or_changed(tmp_path):
    cells = {"a": {"data": "x"}, "b": {"data": "yy"}, "c": {"data": "zzz"}}
    run_cells(measure, cells, tmp_path, workers=1)
    calls.clear()
    cells |= {"b": {"data": "y"}, "c": {"data": "zzz", "scale": 2}, "../d": {"data": ""}}
    shown = []
    results = run_cells(measure, cells, tmp_path, workers=1, progress=lambda *s: shown.append(s))
    assert calls == ["y", "zzz", ""]
    assert [result["sizes"] for result in results.values()] == [[1, 1], [1, 1], [3, 6], [0, 0]]
    assert [step[1:3] for step in shown] == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_cells_are_compared_by_content(tmp_path):
    for category in ("N", "N", "NP"):
        run_cells(measure, {"a": {"data": Dictionary({"dog": category})}}, tmp_path)
    assert len(calls) == 2


def test_a_failing_cell_is_reported_and_the_others_are_kept(tmp_path):
    good = {name: {"data": name} for name in ("a", "bb", "ccc")}
    with pytest.raises(InputError, match=r"data\.txt, line 3: unusable"):
        run_cells(measure, {"bad": {"data": "bad"}} | good, tmp_path, workers=2)
    assert run_cells(measure, good, tmp_path, workers=1)["ccc"] == {"sizes": [3, 3]}
    assert calls == []


def test_a_dying_process_gives_a_message(tmp_path):
    with pytest.raises(CcgctxError, match="worker process died"):
        run_cells(measure, {"a": {"data": "fatal"}, "b": {"data": "x"}}, tmp_path, workers=2)


def test_a_damaged_cell_is_named(tmp_path):
    run_cells(measure, {"a": {"data": "x"}}, tmp_path)
    (kept,) = tmp_path.iterdir()
    kept.write_text("{")
    with pytest.raises(InputError, match=kept.name):
        run_cells(measure, {"a": {"data": "x"}}, tmp_path)


def test_an_unusable_folder_is_refused_before_any_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot make this folder"):
        run_cells(measure, {"a": {"data": "x"}}, tmp_path / "file")
    assert calls == []


def test_a_malformed_scheduler_address_is_refused(tmp_path):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="cannot reach a Dask scheduler at nonsense://"):
        run_cells(measure, {"a": {"data": "x"}}, tmp_path, scheduler="nonsense://")


def test_missing_extras_say_how_to_install_them(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(CcgctxError, match=r"ccgctx\[cluster\]"):
        run_cells(measure, {"a": {"data": "x"}}, tmp_path, scheduler="inproc://unused")
    with pytest.raises(CcgctxError, match=r"ccgctx\[plot\]"):
        plot_curves({}, tmp_path / "plot.svg", x_label="x", y_label="y")


def test_intervals_follow_students_t():
    # With two degrees of freedom the tabulated quantile is 4.303.
    assert Estimate.of([1, 2, 3]).margin == pytest.approx(4.303 / 3**0.5, abs=1e-3)
    assert (str(Estimate.of([1, 2, 3])), str(Estimate.of([7.25]))) == ("2.0 ± 2.5", "7.2")


def test_labels_stay_text_in_tables():
    assert markdown_table(["a|b", "<i>"], [["x\ny", 1]]).splitlines() == [
        r"| a\|b | \<i\> |",
        "|---|---:|",
        "| x y | 1 |",
    ]
    rows = csv.reader(io.StringIO(csv_table(["name", "gain"], [["=1+1,x", -1.234]])))
    assert list(rows) == [["name", "gain"], ["'=1+1,x", "-1.23"]]


def test_labels_stay_text_in_plots(tmp_path):
    pytest.importorskip("matplotlib")
    label = r"_a $\b$ <c>"
    curve = {1: Estimate.of([1, 2]), 2: Estimate.of([3])}
    plot_curves({label: curve}, tmp_path / "plot.svg", x_label="x", y_label="y")
    assert label in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()
