"""Compare our predicate-argument dependencies with those of the C&C tools, without punctuation.

REFERENCE has a JSON line for each derivation, with `dependencies` as [functor, slot, argument].
Exits with 1 if recall is under 97% or precision under 93%.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import ccgctx
from ccgctx.semantics.coindexation import slots, target

RECALL, PRECISION = 97, 93


def cause(derivation, functor: int, slot: int, argument: int, is_far: bool) -> str:
    """Why one side has a dependency that the other lacks, judged by the categories involved."""
    tags = [None, *derivation.supertags()]
    own, other = tags[functor], tags[argument]

    def asks(category) -> bool:
        return target(category).feature == "wq" and bool(category.depth)

    def pipes(category) -> bool:
        return asks(category) and asks(category.argument)

    if pipes(own):
        return "a fronted preposition's object is in slot 2, not 1"
    if is_far and asks(other):
        return "a question word fills its gap"
    if target(own).feature == "to" and slot == 1:
        return "infinitival to has a subject"
    if is_far and any(asks(tag) for tag in tags[1:]) and slots(own)[slot - 1].category.text == "PP":
        return "a questioned noun fills a prepositional gap"
    changed = [node for node in derivation.nodes() if node.rule == "lx" and node.category.depth]
    if is_far and changed:
        return "a reduced relative keeps its noun"
    if ccgctx.parse_category(r"(S[b]\NP)/(S[b]\NP)") in tags:
        return "a verb that has its complement's form is read as a modifier"
    return "other"


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("derivations")
    options.add_argument("reference", type=Path)
    options.add_argument("--list", action="store_true", help="print every difference")
    arguments = options.parse_args()
    shared = 0
    extra, missing = Counter(), Counter()
    lines = arguments.reference.read_text("utf-8").splitlines()
    for analysis, line in zip(ccgctx.read_treebank(arguments.derivations), lines, strict=True):
        words = ["", *analysis.sentence.words]
        lexical = {place for place, word in enumerate(words) if any(map(str.isalnum, word))}
        ours = {
            (each.functor, each.slot, each.argument): each.long_range
            for each in ccgctx.dependencies(analysis)
            if {each.functor, each.argument} <= lexical
        }
        theirs = {
            tuple(each) for each in json.loads(line)["dependencies"] if {*each[::2]} <= lexical
        }
        shared += len(theirs & ours.keys())
        for difference in sorted(theirs ^ ours.keys()):
            reason = cause(analysis.derivation, *difference, ours.get(difference, False))
            (extra if difference in ours else missing)[reason] += 1
            if arguments.list:
                functor, slot, argument = difference
                sign = "+" if difference in ours else "-"
                link = f"{sign} {words[functor]} {slot} {words[argument]}"
                print(link, reason, " ".join(words[1:]), sep="\t")
    print("| Cause | Only ours | Only theirs |\n|---|---|---|")
    for reason, _ in (extra + missing).most_common():
        print(f"| {reason} | {extra[reason]} | {missing[reason]} |")
    recall, precision = (100 * shared / (shared + side.total()) for side in (missing, extra))
    print(f"\n{shared:,} shared; recall {recall:.1f}%, precision {precision:.1f}%")
    return 0 if recall >= RECALL and precision >= PRECISION else 1


if __name__ == "__main__":
    sys.exit(main())
