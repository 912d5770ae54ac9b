import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import ccgctx
from ccgctx import Bracketed, InputError, Parser, PoorFitWarning, Settings, evaluate, train
from ccgctx._util.archive import read_archive, write_archive
from ccgctx.example import example_files
from ccgctx.learn import checkpoint, training

PRESETS = pytest.mark.parametrize("preset", ["default", "paper"])
QUICK = {"burn_in": 4, "sweeps": 3}


def model_bytes(parser, tmp_path):
    parser.save(tmp_path / "bytes.model")
    return (tmp_path / "bytes.model").read_bytes()


def test_both_presets_learn_the_example_and_the_default_learns_it_better(trained, example):
    paper, default = (
        evaluate(trained(preset), example.gold).dependency_accuracy_no_punctuation
        for preset in ("paper", "default")
    )
    assert 70 < paper < default
    assert default > 94


@PRESETS
def test_a_seed_gives_one_model_on_any_number_of_threads(preset, example, tmp_path):
    def model(seed, threads):
        parser = train(*example[:2], preset=preset, seed=seed, threads=threads, **QUICK)
        return model_bytes(parser, tmp_path), parser.report

    one, two, three, other = model(1, 1), model(1, 2), model(1, 3), model(2, 2)
    assert one == two == three
    assert one[1] != other[1]


@PRESETS
@pytest.mark.parametrize("context", ["none", "uniform", "combinable", "combinable-simple"])
def test_every_context_setting_reports_its_chain(preset, context, example):
    parser = train(*example[:2], preset=preset, context=context, attachments=False, **QUICK)
    last = parser.report.history[-1]
    assert last.sentences + sum(parser.report.left_out.values()) == len(example.sentences)
    assert np.isfinite(last.log_probability)
    assert last.changed > 0
    assert (last.acceptance == 1) == (context == "none")


def interrupt_at(sweep):
    def progress(stage, done, total, detail):
        if done == sweep:
            raise KeyboardInterrupt

    return progress


@PRESETS
@pytest.mark.parametrize("sweep", [1, 4, 7])
def test_resuming_gives_the_uninterrupted_model(preset, sweep, example, tmp_path):
    options = {"preset": preset, "checkpoint": tmp_path / "checkpoint", **QUICK}
    whole = model_bytes(train(*example[:2], **options), tmp_path)
    with pytest.raises(KeyboardInterrupt):
        train(*example[:2], progress=interrupt_at(sweep), **options)
    steps = []
    resumed = train(*example[:2], resume=True, progress=lambda *s: steps.append(s[1]), **options)
    assert steps == [0, *range(sweep + 1, 8)]
    assert model_bytes(resumed, tmp_path) == whole


def test_checkpoints_are_written_as_training_goes(example, tmp_path, monkeypatch):
    def die(stage, done, total, detail):
        if done == 3:
            raise MemoryError  # unlike Ctrl-C, this gives no chance to save

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", -1)
    options = {"preset": "paper", "checkpoint": tmp_path / "checkpoint", **QUICK}
    with pytest.raises(MemoryError):
        train(*example[:2], progress=die, **options)
    steps = []
    train(*example[:2], resume=True, progress=lambda *step: steps.append(step[1]), **options)
    assert steps == [0, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("changed", ["settings", "dictionary", "text", "gold trees"])
def test_resuming_on_other_input_is_refused(changed, example, tmp_path):
    inputs = {"dictionary": example.dictionary, "sentences": example.sentences, "preset": "paper"}
    with pytest.raises(KeyboardInterrupt):
        train(**inputs, checkpoint=tmp_path / "checkpoint", progress=interrupt_at(1))
    inputs |= {
        "settings": {"seed": 9},
        "dictionary": {"dictionary": {**example.dictionary, "dog": "NP"}},
        "text": {"sentences": example.sentences[1:]},
        "gold trees": {"trees": example.gold[:1]},
    }[changed]
    with pytest.raises(InputError, match=f"differ in their {changed}"):
        train(**inputs, checkpoint=tmp_path / "checkpoint", resume=True)


def test_ctrl_c_while_the_model_is_saved_does_not_lose_it(command, tmp_path, monkeypatch):
    save = Parser.save

    def interrupt(*_):
        monkeypatch.setattr(Parser, "save", save)
        raise KeyboardInterrupt

    monkeypatch.setattr(Parser, "save", interrupt)
    dictionary, text, _ = example_files()
    options = "--preset", "paper", "--burn-in", 0, "--sweeps", 1
    command("train", "--dictionary", dictionary, "--text", text, *options, "-o", "model")
    assert len(Parser.load(tmp_path / "model").report.history) == 1


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("sent", ["SIGINT", "SIGKILL"])
def test_the_command_resumes_after_a_signal(sent, command, tmp_path):
    dictionary, text, _ = example_files()
    arguments = ["train", "--dictionary", dictionary, "--text", text, "--preset", "paper"]
    arguments += ["--sweeps", "200"]
    program = "from ccgctx.learn import training; training.CHECKPOINT_SECONDS = 0.02; "
    program += "from ccgctx.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, *arguments, "-o", "cut"]) as process:
        while not (tmp_path / "cut.checkpoint").exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(getattr(signal, sent))
    assert process.returncode == {"SIGINT": 130, "SIGKILL": -9}[sent]
    assert not (tmp_path / "cut").exists()
    command(*arguments, "-o", "cut", "--resume")
    command(*arguments, "-o", "whole")
    assert (tmp_path / "cut").read_bytes() == (tmp_path / "whole").read_bytes()
    assert not (tmp_path / "cut.checkpoint").exists()


def test_a_bad_output_path_is_reported_before_anything_is_read(command):
    result = command("train", "--dictionary", "absent", "--text", "absent", "-o", "nowhere/model")
    assert "nowhere/model: cannot write" in result.stderr


def test_the_model_never_replaces_an_input(command, tmp_path):
    (tmp_path / "raw.txt").write_text("the dog\n")
    result = command(
        "train", "--dictionary", example_files()[0], "--text", "raw.txt", "-o", "raw.txt"
    )
    assert result.exit_code == 1
    assert (tmp_path / "raw.txt").read_text() == "the dog\n"


@PRESETS
def test_gold_trees_alone_train_a_parser(preset, example):
    parser = train({}, trees=example.gold, preset=preset, **QUICK)
    assert str(parser.report) == "Used 100 gold trees."
    assert evaluate(parser, example.gold).dependency_accuracy_no_punctuation > 95


def test_gold_trees_bring_their_own_rules(tmp_path):
    (tmp_path / "gold.auto").write_text("ID=1\n(<T C 0 2> (<L A _ _ a A>) (<L B _ _ b B>) )\n")
    gold = list(ccgctx.read_treebank(tmp_path / "gold.auto"))
    analysis = train({}, trees=gold, **QUICK).parse("a b")
    assert (analysis.derivation, analysis.fallback) == (gold[0].derivation, None)


@pytest.mark.parametrize("favoured", ["NP", "S"])
def test_dictionary_counts_settle_what_the_text_cannot(favoured):
    counts = {"NP": 1, "S": 1, favoured: 200}
    dictionary = {"fish": counts, "Kim": "NP", "rains": "S"}
    parser = train(dictionary, ["Kim", "rains"] * 20 + ["fish"] * 10)
    assert str(parser.parse("fish").derivation.category) == favoured


@PRESETS
@pytest.mark.parametrize(
    ("marked", "middle"), [("[[ a b ]] c", r"(S/C)\A"), ("a [[ b c ]]", r"(S\A)/C")]
)
def test_brackets_decide_between_two_grammars(preset, marked, middle):
    dictionary = {"a": "A", "b": [r"(S/C)\A", r"(S\A)/C"], "c": "C"}
    parser = train(dictionary, [Bracketed.parse(marked)] * 50, preset=preset)
    assert str(parser.parse("a b c").derivation.supertags()[1]) == middle


@pytest.mark.parametrize(
    ("line", "tokens", "spans"),
    [
        ("[[ the [[ old man ]] ]] sleeps", "the old man sleeps", [(1, 3), (0, 3)]),
        ("[[the [[old man]]]] sleeps.", "the old man sleeps .", [(1, 3), (0, 3)]),
        ("see [[[1]]], [2]", "see [ 1 ] , [ 2 ]", [(1, 4)]),
    ],
)
def test_brackets_are_read_around_tokens(line, tokens, spans):
    assert Bracketed.parse(line, ccgctx.Tokenizer()) == Bracketed(tokens.split(), spans)


@pytest.mark.parametrize("line", ["[[ the dog", "the ]] dog", "the [[ ]] dog"])
def test_bad_brackets_are_reported_with_their_line(line, command, tmp_path):
    (tmp_path / "raw.txt").write_text(f"the dog\n{line}\n")
    files = "--dictionary", example_files()[0], "--text", "raw.txt"
    assert "raw.txt, line 2: " in command("train", *files, "--brackets", "-o", "model").stderr


def test_sentences_left_out_are_counted_by_reason():
    sentences = ["the dog", "dog the", ["dog"] * 251, ""]
    parser = train({"the": "NP/N", "dog": "N"}, sentences, preset="paper", **QUICK)
    assert parser.report.left_out == {
        "longer than 250 tokens": 1,
        "no parse under the dictionary and rules": 1,
    }


def test_a_dictionary_for_another_language_is_called_out(example):
    with pytest.warns(PoorFitWarning, match=r"covers 0% .* missing words are '\.' 'the'"):
        train({"il": "N/N", "cane": "N"}, example.sentences, **QUICK)
    with pytest.raises(InputError, match="0 of 439 sentences have a parse"):
        train({"il": "A/B"}, example.sentences, **QUICK)


def test_settings_are_checked():
    with pytest.raises(InputError, match="sweeps must be a whole number"):
        Settings.of().changed(sweeps=0)


def test_a_gold_rule_cannot_displace_the_rule_sets_own(tmp_path):
    (tmp_path / "gold.auto").write_text("ID=1\n(<T NP 0 1> (<T N 0 1> (<L NP _ _ Rome NP>) ) )\n")
    gold = ccgctx.read_treebank(tmp_path / "gold.auto")
    parser = train({"owls": "N", "hunt": r"S\NP"}, ["owls hunt"], trees=gold, **QUICK)
    derived = parser.parse("owls hunt").derivation
    assert [str(node.category) for node in derived.nodes()] == ["N", "NP", r"S\NP", "S"]


def test_fallbacks_are_not_taken_for_gold(trained, example):
    analyses = list(trained("paper").parse_many(example.sentences))
    derived = sum(not analysis.fallback for analysis in analyses)
    assert train({}, trees=analyses, preset="paper", **QUICK).report.gold_trees == derived < 439


def test_the_model_never_replaces_a_file_of_a_treebank_folder(command, tmp_path):
    (tmp_path / "bank").mkdir()
    (tmp_path / "bank/gold.auto").write_bytes(example_files()[2].read_bytes())
    assert command("train", "--trees", "bank", "-o", "bank/gold.auto").exit_code == 1


def test_the_api_takes_what_its_readers_give(example):
    lines = list(ccgctx.read_text(example_files()[1]))
    parser = train(example.dictionary, lines, preset="paper", seed=np.int64(1), **QUICK)
    assert [analysis.id for analysis in parser.parse_many(lines[4:6])] == ["5", "6"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda _: train("dictionary.tsv", ["a"]),
        lambda _: train({"a": "N"}, "raw.txt"),
        lambda _: train({"a": "N"}, [["a", ""]]),
        lambda _: train({"a": "N"}, [None]),
        lambda _: train({"a": "N"}, ["a"], trees="gold.auto"),
        lambda _: train({"a": "N"}, ["a"], rules=""),
        lambda _: train({"a": {"N": 1e40}}, ["a"]),
        lambda parser: evaluate(parser, "gold.auto"),
        lambda parser: ccgctx.suggest(parser, "the cat sleeps"),
    ],
)
def test_common_mistakes_with_the_api_are_input_errors(mistake, trained):
    with pytest.raises(InputError):
        mistake(trained("paper"))


@pytest.mark.parametrize("setting", ["context_power", "attachment_power", "beam"])
@pytest.mark.parametrize("value", [float("nan"), float("inf"), -1, None, "1"])
def test_a_setting_that_is_no_usable_number_is_refused(setting, value):
    with pytest.raises(InputError, match=f"{setting} must be a number"):
        Settings.of().changed(**{setting: value})


def test_a_checkpoint_of_another_version_or_with_a_part_missing_is_refused(example, tmp_path):
    path, options = tmp_path / "checkpoint", {"preset": "paper", **QUICK}
    with pytest.raises(KeyboardInterrupt):
        train(*example[:2], checkpoint=path, progress=interrupt_at(1), **options)
    header, arrays = read_archive(path, checkpoint.KIND, checkpoint.VERSION)

    def without(mapping, key):
        return {name: value for name, value in mapping.items() if name != key}

    cases = [(1, header, arrays, "another version")]
    cases += [(checkpoint.VERSION, without(header, key), arrays, "damaged") for key in header]
    cases += [(checkpoint.VERSION, header, without(arrays, "tally.start"), "damaged")]
    for *contents, message in cases:
        write_archive(path, checkpoint.KIND, *contents)
        with pytest.raises(InputError, match=message):
            train(*example[:2], checkpoint=path, resume=True, **options)


def test_brackets_that_prevent_every_parse_are_named():
    dictionary = {"the": "NP/N", "owl": "N", "sleeps": r"S\NP"}
    crossing = Bracketed.parse("the [[ owl sleeps ]]")
    with pytest.raises(InputError, match="the rules and their brackets"):
        train(dictionary, [crossing], preset="paper")
