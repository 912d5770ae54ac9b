"""Runs the docs' examples as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TREEBANKS = ROOT.parent / "shared" / "conllu"
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("corpora/**/*.md")]


def blocks(page, language, start="", stop="\0"):
    text = (ROOT / "docs" / page).read_text("utf-8")
    section = text[text.index(start) :].partition(stop)[0]
    return "".join(re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL))


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    return subprocess.check_output(command, cwd=folder, env=os.environ | {"PATH": path}, text=True)


def accuracies(output):
    return [float(figure) for figure in re.findall(r"without punctuation +([\d.]+)%", output)]


def test_tutorial(tmp_path):
    output = shell(blocks("tutorial.md", "sh"), tmp_path)
    assert min(accuracies(output)) > 90
    assert "Gain over the second output" in output
    assert (tmp_path / "better.model").exists()
    assert re.search(r"```text\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)[1] in output


def test_semantics_tutorial(tmp_path, monkeypatch):
    output = shell(blocks("semantics-tutorial.md", "sh"), tmp_path).splitlines()
    assert set(blocks("semantics-tutorial.md", "text").splitlines()) <= set(output)
    monkeypatch.chdir(tmp_path)
    exec(blocks("semantics-tutorial.md", "python"), {})


def test_new_language_from_200_entries(tmp_path):
    shell(blocks("new-language.md", "sh", start="## From 200 entries"), tmp_path)
    assert 180 <= len((tmp_path / "start.tsv").read_text().splitlines()) <= 220
    assert len((tmp_path / "round2.tsv").read_text("utf-8").splitlines()) == 51


@pytest.mark.skipif(not TREEBANKS.exists(), reason="needs a Universal Dependencies treebank")
def test_new_language_from_a_treebank(tmp_path):
    for part in ("train", "dev", "test"):
        shutil.copy(TREEBANKS / f"it_partut-ud-{part}.conllu", tmp_path / f"{part}.conllu")
    output = shell(blocks("new-language.md", "sh", stop="## From 200 entries"), tmp_path)
    from_dictionary, from_trees = accuracies(output)
    assert 70 < from_dictionary < from_trees


def test_api(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(blocks("api.md", "python"), {})
    assert "Used 3 raw sentences." in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
