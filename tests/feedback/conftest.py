import random
import re

import pytest

from ccgctx import feedback
from ccgctx.feedback import Example

VALUES = {
    "artist": "Adele|Bob Dylan|Queen|Miles Davis|Nina Simone|Coldplay|Björk|Taylor Swift",
    "room": "kitchen|garage|bedroom|office|hall|living room",
    "device": "Lamp|Fan|Heater|Radio|Kettle|Printer",
    "city": "Oslo|Paris|New York|Lima|Cairo|Kyoto",
    "time": "seven|noon|six thirty|midnight|nine",
    "person": "Ada|Omar|Mei Lund|Grandma|Luis",
    "item": "milk|eggs|olive oil|rice|bread",
}
REQUESTS = {
    "Play": "play {artist}|play {artist} in the {room}|put on some {artist}",
    "TurnOn": "turn on the {device}|switch the {device} on in the {room}|start the {device}",
    "TurnOff": "turn off the {device}|switch the {device} off in the {room}|stop the {device}",
    "Weather": "what is the weather in {city}|will it rain in {city} at {time}",
    "Alarm": "wake me at {time}|set an alarm for {time} in the {room}",
    "Call": "call {person}|ring {person} at {time}",
    "Buy": "add {item} to my list|order {item} at {time}",
}


def assistant_rows(count, rng):
    for _ in range(count):
        intent = rng.choice([*REQUESTS])
        wording = rng.choice(REQUESTS[intent].split("|"))
        slots = {
            name: rng.choice(VALUES[name].split("|")) for name in re.findall(r"{(\w+)}", wording)
        }
        form = " ".join(f"( {name} {value} )" for name, value in slots.items())
        yield Example(wording.format(**slots), parse=f"( {intent} {form} )")


@pytest.fixture(scope="session")
def feedback_files(tmp_path_factory):
    """The bundled seed, log and test files."""
    return feedback.copy_example(tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="session")
def one_torch_thread():
    torch = pytest.importorskip("torch")
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture
def few_simulated_rows(monkeypatch, one_torch_thread):
    """For tests of plumbing, whose parsers need learn nothing."""
    monkeypatch.setattr("ccgctx.feedback.training._FEWEST_CORRECTIONS", 4)


@pytest.fixture(scope="session")
def feedback_model(feedback_files, one_torch_thread):
    """Trained on the bundled seed alone."""
    seed = feedback.read_examples(feedback_files[0])
    return feedback.train(seed, settings=feedback.Settings(seed_epochs=14)).model


@pytest.fixture(scope="session")
def feedback_model_file(feedback_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    feedback_model.save(path)
    return path


@pytest.fixture(scope="session")
def assistant_seed():
    """A voice assistant's 160 forms in seven intents, without feedback."""
    return list(assistant_rows(160, random.Random(0)))


@pytest.fixture(scope="session")
def assistant(assistant_seed, one_torch_thread):
    return feedback.train(assistant_seed, settings=feedback.Settings(seed_epochs=13)).model
