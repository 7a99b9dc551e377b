import re
from collections.abc import Iterable

LATIN_LETTER = "[0-9A-Za-zÀ-ɏ]"


def mention_of(words: Iterable[str], quoted: Iterable[str] = ()) -> re.Pattern[str]:
    def any_of(texts: Iterable[str]) -> str:
        longest_first = sorted(filter(str.strip, texts), key=len, reverse=True)
        return "|".join(r"\s+".join(map(re.escape, word.split())) for word in longest_first) or "(?!)"

    # Only whole words count, so that erasing "Al" leaves "also" alone. Scripts without spaces have no such edges.
    whole = rf"(?<!{LATIN_LETTER})(?:{any_of(words)})(?!{LATIN_LETTER})"
    return re.compile(rf"""{whole}|(?<=['"])(?:{any_of(quoted)})(?=['"])""", re.IGNORECASE)
