from functools import cache

import pytest
from click.testing import CliRunner

import ccgctx
from ccgctx.cli import cli


@pytest.fixture(scope="session")
def example():
    return ccgctx.load_example()


@pytest.fixture(scope="session")
def trained(example):
    """A parser for the bundled example, by preset; trained once."""

    @cache
    def train(preset):
        sweeps = 10 if preset == "paper" else None
        return ccgctx.train(*example[:2], preset=preset, burn_in=sweeps, sweeps=sweeps)

    return train


@pytest.fixture(params=["default", "paper"])
def preset_parser(request, trained):
    return trained(request.param)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `ccgctx` in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(cli, map(str, arguments), catch_exceptions=False)
