"""Word models: how much each supertag weighs for each token."""

from ccgctx._util.sparse import Rows
from ccgctx.settings import Settings
from ccgctx.text.vocabulary import Vocabulary
from ccgctx.words.learned.self_training import TaggerLearner
from ccgctx.words.learned.tagger import TaggerWords
from ccgctx.words.protocol import Arrays, Course, WordLearner, WordModel
from ccgctx.words.published.dirichlet import PublishedLearner, PublishedWords


def word_learner(course: Course) -> WordLearner:
    return (
        PublishedLearner(course) if course.settings.words == "published" else TaggerLearner(course)
    )


def word_model(
    settings: Settings, vocabulary: Vocabulary, learned: Rows, arrays: Arrays
) -> WordModel:
    if settings.words == "published":
        return PublishedWords(vocabulary, learned, arrays)
    return TaggerWords(vocabulary, arrays)
