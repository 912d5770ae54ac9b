import csv
import json
import os
import shutil
import signal
import statistics
from pathlib import Path

import pytest
from click.testing import CliRunner

from ccgctx._util.errors import InputError
from ccgctx.analysis.evaluation import evaluate
from ccgctx.cli import cli
from ccgctx.experiment.results import Setting
from ccgctx.experiment.splits import Splits, read_splits
from ccgctx.experiment.study import run_experiment
from ccgctx.learn import train
from ccgctx.treebank import extract_dictionary

GOLD = Path(__file__).parents[1] / "corpora" / "english" / "gold.auto"
QUICK = {"burn_in": 1, "sweeps": 2}
GRID = {"sizes": [100, 200], "contexts": ["none", "combinable"], "seeds": 2, **QUICK}
COMMAND = ["experiment", "--burn-in", "1", "--sweeps", "2", "--workers", "1"]


@pytest.fixture(scope="module")
def splits():
    return read_splits(GOLD)


@pytest.fixture(scope="module")
def local(splits, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    return folder, run_experiment(splits, folder, workers=1, **GRID)


def run(*arguments):
    return CliRunner().invoke(cli, [*COMMAND, *map(str, arguments)])


def test_one_treebank_is_cut_into_disjoint_parts_even_with_repeats(tmp_path):
    (tmp_path / "twice.auto").write_text(GOLD.read_text() * 2)
    splits = read_splits(tmp_path / "twice.auto")
    parts = [
        [each.words for each in splits.source],
        splits.raw,
        [each.words for each in splits.test],
    ]
    distinct = [set(map(tuple, part)) for part in parts]
    assert sum(map(len, parts)) == 200
    assert sum(map(len, distinct)) == len(set().union(*distinct)) == 100


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ccgbank", [(0, 15), (16, 18), (22, 24)]),
        ("ccgbank-dev", [(0, 15), (16, 18), (19, 21)]),
        ("chinese", [(0, 11), (20, 24), (28, 31)]),
        ("chinese-dev", [(0, 11), (20, 24), (25, 27)]),
    ],
)
def test_the_papers_sections(tmp_path, name, expected):
    for number in range(32):
        (tmp_path / f"{number:02}").mkdir()
        tree = f"ID=1\n(<L N XX XX {number} N>)\n"
        (tmp_path / f"{number:02}" / f"part_{number:02}01.auto").write_text(tree)
    splits = read_splits(tmp_path, sections=name)
    parts = [
        [each.words for each in splits.source],
        splits.raw,
        [each.words for each in splits.test],
    ]
    assert [[int(word) for (word,) in part] for part in parts] == [
        list(range(first, last + 1)) for first, last in expected
    ]
    (tmp_path / "03").rename(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="no section 03"):
        read_splits(tmp_path, sections=name)


def test_sections_may_be_files_named_by_number(tmp_path):
    for number in range(32):
        (tmp_path / f"chtb_{number:02}01.fid").write_text(f"ID=1\n(<L N XX XX {number} N>)\n")
    splits = read_splits(tmp_path, sections="chinese")
    assert [int(word) for (word,) in splits.raw] == [20, 21, 22, 23, 24]


def test_a_cell_is_a_plain_training_run(splits, local):
    dictionary = extract_dictionary(splits.source, 100)
    parser = train(dictionary, splits.raw, context="combinable", seed=1, **QUICK)
    expected = evaluate(parser, splits.test).to_dict()
    assert local[1].runs[Setting("default", "combinable", 100)][1].items() <= expected.items()


def test_the_tables_hold_the_means_of_the_seeds(local):
    folder, results = local
    seeds = results.runs[Setting("default", "none", 100)].values()
    mean = statistics.fmean(scores["dependency_accuracy_no_punctuation"] for scores in seeds)
    rows = list(csv.DictReader((folder / "table.csv").read_text().splitlines()))
    assert (len(rows), rows[1]["context"], rows[1]["dictionary_tokens"]) == (4, "none", "100")
    assert rows[1]["dependency_accuracy_no_punctuation"] == f"{mean:.2f}"
    header, _, first = (folder / "table.md").read_text().splitlines()[2:5]
    assert header == "| Preset, context | 200 | 100 |"
    assert first.split(" | ")[2].startswith(f"{mean:.1f} ± ")


def test_the_plot_has_a_line_for_each_context(local):
    pytest.importorskip("matplotlib")
    plot = (local[0] / "plot.svg").read_text()
    assert ">default, none<" in plot
    assert ">default, combinable<" in plot


def test_a_rerun_keeps_finished_cells_unless_the_data_changed(splits, local):
    def kept(data):
        shown = []
        grid = GRID | {"sizes": [100], "contexts": ["none"]}
        run_experiment(data, copy, workers=1, progress=lambda *step: shown.append(step), **grid)
        return shown[0][1]

    copy = shutil.copytree(local[0], f"{local[0]}-copy")
    assert kept(splits) == 2
    assert kept(Splits(splits.source, splits.raw[1:], splits.test)) == 0


def test_a_cluster_gives_the_local_figures_even_if_a_worker_is_killed(splits, local, tmp_path):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path / "dask",
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        options = {"scheduler": cluster.scheduler_address, **GRID}
        assert run_experiment(splits, tmp_path / "whole", **options) == local[1]

        process_ids = client.run(os.getpid)
        killed = []

        def kill_a_busy_worker(stage, done, total, detail):
            busy = [worker for worker, cells in client.processing().items() if cells]
            if done and busy and not killed:
                killed.append(process_ids[busy[0]])
                os.kill(killed[0], signal.SIGKILL)

        results = run_experiment(splits, tmp_path / "cut", progress=kill_a_busy_worker, **options)
        assert killed
    assert results == local[1]
    assert (tmp_path / "cut" / "table.csv").read_text() == (local[0] / "table.csv").read_text()


def test_the_command_takes_ready_made_splits_and_both_presets(tmp_path):
    (tmp_path / "source.stagged").write_text("dogs|X|NP bark|X|S\\NP\ncats|X|NP sleep|X|S\\NP\n")
    (tmp_path / "raw.txt").write_text("dogs sleep\ncats bark\n")
    (tmp_path / "test.auto").write_text(
        "ID=1\n(<T S 1 2> (<L NP X X cats NP>) (<L S\\NP X X bark S\\NP>) )\n"
    )
    result = run(
        *(tmp_path / "source.stagged", "--text", tmp_path / "raw.txt"),
        *("--test", tmp_path / "test.auto", "-o", tmp_path / "out", "--seeds", 1),
        *("--preset", "paper", "--preset", "default"),
    )
    assert result.stdout == (tmp_path / "out" / "table.md").read_text()
    assert "| paper, combinable-simple | 100.0 |" in result.stdout
    cells = [json.loads(path.read_text()) for path in (tmp_path / "out" / "cells").iterdir()]
    assert len({cell["cell"] for cell in cells}) == 8


def test_the_command_converts_a_dependency_treebank(tmp_path):
    rows = "1\t{}\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\t{}\t_\tVERB\t_\t_\t{}\troot\t_\t_\n\n"
    nouns, verbs = ("dogs", "cats", "men", "birds"), ("run", "eat", "sing", "sleep", "wait")
    good = "".join(rows.format(noun, verb, 0) for noun in nouns for verb in verbs)
    (tmp_path / "tiny.conllu").write_text(good + rows.format("a", "cycle", 1))
    result = run(
        tmp_path / "tiny.conllu", "-o", tmp_path / "out", "--seeds", 1, "--context", "none"
    )
    assert "| default, none | 100.0 |" in result.stdout
    assert "the heads do not form one tree" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sizes", "5k"], "cannot draw a dictionary from 5,000 tokens"),
        (["--sizes", "many"], "'many' is not a number of tokens"),
        (["--text", GOLD], "give both raw text and a test treebank"),
        (["--sections", "ccgbank"], "no section 00"),
        (["--scheduler", "inproc://unused"], "not both"),
    ],
)
def test_bad_arguments_get_a_message(tmp_path, arguments, message):
    result = run(GOLD, "-o", tmp_path / "out", *arguments)
    assert result.exit_code != 0
    assert message in result.stderr
