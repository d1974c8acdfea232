import pickle

import pytest

from evergraph.contrib.learn.vocabulary import VocabularyProcessor


@pytest.mark.parametrize(
    ("content", "complaint"),
    [(pickle.dumps({}, 3), "is a pickle"), (b"one\ntwo\n", "not a saved"), (b"[]", "not a saved")],
)
def test_other_files_are_refused(tmp_path, content, complaint):
    (tmp_path / "vocab").write_bytes(content)

    with pytest.raises(ValueError, match=complaint):
        VocabularyProcessor.restore(tmp_path / "vocab")


def test_a_custom_tokenizer_must_be_given_again(tmp_path):
    letters = lambda documents: map(list, documents)
    VocabularyProcessor(3, tokenizer_fn=letters).fit(["ab"]).save(tmp_path / "vocab")

    with pytest.raises(ValueError, match="tokenizer_fn"):
        VocabularyProcessor.restore(tmp_path / "vocab")
    restored = VocabularyProcessor.restore(tmp_path / "vocab", letters)

    assert next(restored.transform(["bca"])).tolist() == [2, 0, 1]
