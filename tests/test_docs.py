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


def test_new_language_from_a_word_list(tmp_path):
    output = shell(blocks("new-language.md", "sh", stop="## From a UD treebank"), tmp_path)
    assert len((tmp_path / "worksheet.csv").read_text("utf-8").splitlines()) == 21
    assert blocks("corrections.md", "text").strip() in (tmp_path / "checked.txt").read_text()
    assert output.count("\troot\t") == 3
    assert re.search(r"\twoman\t\S+\tNOUN\t\S+\t\S+\t4\tnsubj\t", output)


@pytest.mark.skipif(not TREEBANKS.exists(), reason="needs a Universal Dependencies treebank")
def test_new_language_from_a_treebank(tmp_path):
    shutil.copy(TREEBANKS / "it_partut-ud-test.conllu", tmp_path / "test.conllu")
    for part in ("train", "dev"):
        shutil.copy(TREEBANKS / "it_partut-ud-dev.conllu", tmp_path / f"{part}.conllu")
    output = shell(blocks("new-language.md", "sh", start="## From a UD treebank"), tmp_path)
    assert float(re.search(r"UAS +([\d.]+)%", output)[1]) > 70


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
