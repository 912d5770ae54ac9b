"""Fixtures and generators that the format tests share."""

import io

from click.testing import CliRunner
from hypothesis import settings
from hypothesis import strategies as st

from ccgctx.cli import cli
from ccgctx.formats.output import write_analyses
from ccgctx.grammar.category import Functor, parse_category
from ccgctx.grammar.derivation import Derivation
from ccgctx.text.analysis import Analysis


def leaf(category, word):
    return Derivation(parse_category(category), (), word)


def node(category, *children):
    return Derivation(parse_category(category), children)


def written(analyses, format):
    stream = io.StringIO()
    write_analyses(analyses, stream, format)
    return stream.getvalue()


def run(*arguments, input=None):
    """A command's result. Anything but a clean exit or a clean error is raised."""
    return CliRunner().invoke(cli, list(map(str, arguments)), input, catch_exceptions=False)


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


OWLS = node(
    "S[dcl]",
    node("NP", leaf("N", "Owls")),
    node(
        r"S[dcl]\NP",
        node(r"S[dcl]\NP", leaf(r"(S[dcl]\NP)/NP", "hunt"), node("NP", leaf("N", "mice"))),
        leaf(".", "."),
    ),
)
OWLS_AUTO = (
    r"(<T S[dcl] 1 2> (<T NP 0 1> (<L N _ _ Owls N>) ) (<T S[dcl]\NP 0 2> (<T S[dcl]\NP 0 2> "
    r"(<L (S[dcl]\NP)/NP _ _ hunt (S[dcl]\NP)/NP>) (<T NP 0 1> (<L N _ _ mice N>) ) ) "
    r"(<L . _ _ . .>) ) )"
)

AWKWARD = [
    *"()[]{}<>|\\/\"'&#,;%_*=.",
    *["<script>", "</svg>", ">)", "(<L", "(<T", "ID=1", r"1\/2", "a\\", r"\*", "\\\\", "''", "'s"],
    *['""', '"x"', "a|b|c", ":-", ").", ":)", "NA", "null"],
    *["007", "TRUE", "=1+1", "text:1", "text:", "café", "猫", "שלום", "👩‍🔬", "&amp;", "t(", "0.5"],
]
words = st.sampled_from(AWKWARD) | st.text(
    st.sampled_from("ab1é猫()[]<>|\\/\"'&#,%*-"), min_size=1, max_size=4
)
atoms = st.sampled_from(
    ["S", "S[dcl]", "NP", "N", "conj", ",", ".", ":", ";", "LRB", "!", '"', "S[a=b,c=d]", "T"]
).map(parse_category)
categories = st.recursive(
    atoms, lambda parts: st.builds(Functor, parts, st.sampled_from("/\\"), parts), max_leaves=4
)
derivations = st.recursive(
    st.builds(Derivation, categories, st.just(()), words),
    lambda children: st.builds(
        Derivation, categories, st.tuples(children) | st.tuples(children, children)
    ),
    max_leaves=6,
)


@st.composite
def batches(draw):
    """A few sentences, some with a second-best analysis."""
    batch = []
    for number, derivation in enumerate(draw(st.lists(derivations, min_size=1, max_size=2)), 1):
        name = draw(st.sampled_from(["{}", "wsj_0001.{}", "a-{}"])).format(number)
        score = draw(st.sampled_from([None, 0.0, -41.25]))
        fallback = draw(st.sampled_from([None, "deletion", "fragments"]))
        for rank in range(1, draw(st.integers(1, 2)) + 1):
            batch.append(Analysis(derivation, name, score, fallback, rank))
    return batch
