import pytest

from ccgctx import feedback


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


@pytest.fixture(scope="session")
def feedback_model(feedback_files, one_torch_thread):
    """Trained on the bundled seed alone."""
    seed = feedback.read_examples(feedback_files[0])
    return feedback.train(seed, settings=feedback.Settings(seed_epochs=50)).model


@pytest.fixture(scope="session")
def feedback_model_file(feedback_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    feedback_model.save(path)
    return path
