"""What a later release might do to the built-in tables."""

from contextlib import contextmanager
from unittest.mock import patch

from matching.names import wordlists, words


@contextmanager
def with_built_in_synonym(spelling, word):
    try:
        with patch.dict(wordlists.SYNONYMS, {word: (spelling,)}):
            words._shared_lexicon.cache_clear()
            yield
    finally:
        words._shared_lexicon.cache_clear()
