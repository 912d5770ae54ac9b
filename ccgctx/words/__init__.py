"""Word models: how much each supertag weighs for each token."""

from ccgctx.settings import Settings
from ccgctx.sparse import Rows
from ccgctx.words.protocol import Arrays, Course, WordLearner, WordModel
from ccgctx.words.published import PublishedLearner, PublishedWords
from ccgctx.words.self_training import TaggerLearner
from ccgctx.words.tagger import TaggerWords
from ccgctx.words.vocabulary import Vocabulary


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
