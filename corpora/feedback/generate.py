"""Write the bundled example again: `python corpora/feedback/generate.py`.

The wordings and their logical forms are model-labelled, the names are made up, and the feedback
is simulated.
"""

import random
import re
from dataclasses import replace
from pathlib import Path

from ccgctx.feedback import Example, Mention, simulate_feedback, write_examples

SEED_ROWS, LOG_ROWS, TEST_ROWS = 120, 400, 200
GIVEN = "Ada Bo Carla Dev Elif Femi Greta Hiro Ines Jon Kavya Luis Mei Nils Omar Priya"
FAMILY = "Abara Byron Costa Dahl Eze Fujita Gill Horvat Ito Kaya Lund Moreno Novak Okafor"
FIRMS = "Alder Brightwater Cobalt Dunmore Eastgate Foxglove Granite Harbor Juniper Kestrel"
MONTHS = "January February March April May June July August September October November"
SUBJECTS = "budget hiring launch merger patent pricing security travel warehouse website"
ENTITIES = {
    "person": [f"{given} {family}" for given in GIVEN.split() for family in FAMILY.split()],
    "organization": [
        f"{firm} {kind}" for firm in FIRMS.split() for kind in ("Labs", "Bank", "College")
    ],
    "time": [*MONTHS.split(), *map(str, range(2005, 2020)), "last week", "last summer", "Monday"],
    "topic": [f"{s} {kind}".strip() for s in SUBJECTS.split() for kind in ("", "plans", "review")],
}
TYPE_OF = {
    **dict.fromkeys(["sender", "recipient", "person", "colleague"], "person"),
    **dict.fromkeys(["employer", "school"], "organization"),
    **dict.fromkeys(["before", "after", "during"], "time"),
    "topic": "topic",
}
# In {slot|words}, the words may stand for the latest mention of the slot's type.
WORDINGS = {
    "FindEmail": [
        "show emails from {sender|her} about {topic|that}",
        "what did {sender|he} send to {recipient}",
        "what did {sender|she} write about {topic|it} after {after|that time}",
        "did {recipient|she} get anything from {sender}",
        "find messages to {recipient|him} before {before|then}",
        "any mail about {topic|that} since {after|then}",
        "what has {recipient|he} received on {topic|this subject}",
        "list what {sender|she} mailed during {during|that time}",
        "anything {recipient|he} was told by {sender} prior to {before}",
        "pull up the thread on {topic|it} that {sender|he} started",
        "which notes reached {recipient|her} around {during|then}",
        "open the messages signed by {sender|him}",
    ],
    "FindJob": [
        "where did {person|she} work before {before|then}",
        "who employed {person|him} after {after|that}",
        "what was the job of {person|that person} at {employer|that company}",
        "where was {person|he} working during {during|that time}",
        "what did {person|she} do until {before|then}",
        "which posts has {person|he} held since {after|then}",
    ],
    "FindPerson": [
        "who works at {employer|that company}",
        "who studied at {school|that place} before {before}",
        "who worked with {colleague|her} on {topic|that}",
        "find people who joined {employer|them} after {after|then}",
        "which graduates of {school|that school} know about {topic|it}",
        "who shared an office with {colleague|him} at {employer}",
        "is anyone from {employer|there} an expert on {topic|this}",
        "list the alumni of {school} now with {employer|that firm}",
    ],
}


def write_request(rng: random.Random) -> Example:
    intent, wording = rng.choice([(i, w) for i, wordings in WORDINGS.items() for w in wordings])
    types = rng.choices(list(ENTITIES), k=rng.randint(0, 4))
    mentions = [Mention(kind, rng.choice(ENTITIES[kind])) for kind in types]
    latest = {mention.type: mention.text for mention in mentions}
    slots = []

    def fill(match: re.Match[str]) -> str:
        slot, _, reference = match[1].partition("|")
        refers = reference and TYPE_OF[slot] in latest and rng.random() < 0.7
        value = latest[TYPE_OF[slot]] if refers else rng.choice(ENTITIES[TYPE_OF[slot]])
        slots.append(f"( {slot} {value} )")
        return reference if refers else value

    utterance = re.sub(r"\{(.*?)\}", fill, wording)
    return Example(utterance, tuple(mentions), f"( {intent} {' '.join(slots)} )")


def main() -> None:
    rng, folder = random.Random(0), Path(__file__).parent
    rows = [write_request(rng) for _ in range(SEED_ROWS + LOG_ROWS + TEST_ROWS)]
    seed, others = simulate_feedback(rows[:SEED_ROWS], rows[SEED_ROWS:])
    write_examples(folder / "seed.jsonl", (row.example for row in seed))
    write_examples(folder / "log.jsonl", (replace(r.example, parse="") for r in others[:LOG_ROWS]))
    write_examples(folder / "test.jsonl", (row.example for row in others[LOG_ROWS:]))


if __name__ == "__main__":
    main()
