"""The forms of a player's name: the one that the pages show, and those that are compared.

Only `is_same_name` may decide who somebody is. The search forms lose too much for that: "Dan A" and "Dana" have the
same one, and so have 汪芳 and 王芳. They only find candidates for a person to choose from.
"""

import re
import unicodedata
from collections.abc import Iterable

from anyascii import anyascii

# A name may well contain a short key such as "al" by chance. One that contains a long key gives it away.
TELLING_KEY_LENGTH = 8
TERM_LENGTH = 24
MAX_TERMS = 16

_PLAIN_WORD = re.compile("[A-Za-z][a-z._:-]*|[A-Z._:-]*")
# Control characters, and those that change the direction of the text around a name.
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Unicode classes these as letters or symbols, but they are invisible.
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"
# People type a name with or without these.
_DROP_PUNCTUATION = str.maketrans("", "", "'`._-")
# The vowel and chanting marks of Hebrew and Arabic, which most people do not type.
_VOWEL_MARKS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff]"
)
# The scripts from this code point on put no spaces between words.
_FIRST_IDEOGRAPH = "\u2e80"


def is_unmistakable(key: str) -> bool:
    """Return whether text that contains this key must mean the key. That is not so for "41" or "cheating"."""
    return len(key) >= TELLING_KEY_LENGTH and not _PLAIN_WORD.fullmatch(key)


def public_name(name: str, keys: Iterable[str]) -> str:
    """Return the name as the pages show it, or "" if it is invisible or would reveal one of the player's keys."""
    cleaned = " ".join(_CONTROL_CHARACTERS.sub(" ", name).split())
    visible = "".join(char for char in unicodedata.normalize("NFKC", cleaned) if _is_visible(char) or char == " ")
    return cleaned if visible.strip() and not any(reveals_key(visible, key) for key in keys) else ""


def search_form(text: str) -> str:
    """Return what a search compares, which is the same for all the ways of typing a name."""
    return fold(_without_vowel_marks(text))


def index_terms(name: str) -> dict[str, bool]:
    """Return the search form of a name from each of its words on, and whether that is all of it."""
    return search_terms(_without_vowel_marks(name))


def _without_vowel_marks(text: str) -> str:
    return _VOWEL_MARKS.sub("", unicodedata.normalize("NFKD", text))


# Migrations call `fold` and `search_terms`, so what they return must not change. To search in another way, change the
# two functions above, and add a migration that indexes the affected names again.
def fold(text: str) -> str:
    """Return the text in ASCII, without case, accents, spaces or apostrophes."""
    normalized = unicodedata.normalize("NFKC", _CONTROL_CHARACTERS.sub("", text))
    plain = "".join(anyascii(normalized.casefold()).lower().split())
    return plain.translate(_DROP_PUNCTUATION) or plain


def search_terms(name: str) -> dict[str, bool]:
    """Return the folded name from each of its words on, mapped to whether that term is the whole name."""
    text = f" {unicodedata.normalize('NFKC', name)} "
    starts = [index for index in range(2, len(text) - 1) if _starts_a_word(*text[index - 1 : index + 2])]
    whole = fold(name)[:TERM_LENGTH]
    terms = [whole, *(fold(text[index:])[:TERM_LENGTH] for index in starts[: MAX_TERMS - 1])]
    return {term: term == whole for term in terms if term}


def _is_visible(character: str) -> bool:
    # An unassigned code point counts as visible, since it may be an emoji that is newer than Python's tables.
    kind = unicodedata.category(character)
    return kind[0] not in "MZ" and kind != "Cf" and character not in _BLANKS


def reveals_key(name: str, key: str) -> bool:
    """Return whether a name shows a key. The shorter and plainer the key, the more exact the match must be."""
    if key.lower() not in name.lower():
        return False
    if not _PLAIN_WORD.fullmatch(key):
        return len(key) >= 4 or bool(re.search(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", name))
    # A server that keys players by words such as "ann" will name them "Ann" or "Ann Lee".
    if len(key) >= TELLING_KEY_LENGTH:
        return key in name or key.upper() in name
    return bool(re.fullmatch(rf"(?i:player|user|guest)?[\W_]*{re.escape(key)}[\W_]*", name))


def _starts_a_word(before: str, this: str, after: str) -> bool:
    if not this.isalnum():
        return False
    if not before.isalnum() or this >= _FIRST_IDEOGRAPH or before.isdigit() != this.isdigit():
        return True
    return this.isupper() and (before.islower() or after.islower())


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def is_same_name(name: str, other: str) -> bool:
    """Return whether two names differ in nothing but letter case, extra spaces and how their letters are encoded."""
    return normalized_name(name) == normalized_name(other)


def normalized_name(name: str) -> str:
    """Return the text from which a key is made for a player known only by name. It ignores case and spacing."""
    if name.isascii():
        return " ".join(name.lower().split())
    shown = "".join(char for char in unicodedata.normalize("NFKC", name) if unicodedata.category(char) != "Cf")
    return tidy(shown.casefold())
