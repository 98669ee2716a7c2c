import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from ukplink.build.strings import characters_of, spellings_of, words_of
from ukplink.text.hashing import codepoints


@settings(deadline=None)
@given(st.lists(st.none() | st.text()))
def test_columns_hold_what_python_strings_do(texts):
    column = pa.array(["cut off", "aé€𐐨", *texts], pa.string())[1:]
    expected = codepoints([text or "" for text in column.to_pylist()])
    assert [part.tolist() for part in characters_of(column)] == [part.tolist() for part in expected]
    words = words_of(column.fill_null(""))
    spellings = spellings_of(words, words.offsets[:-1], words.offsets[1:])
    assert spellings.to_pylist() == words.text_spellings()
