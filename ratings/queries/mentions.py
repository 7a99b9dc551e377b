import re
from collections.abc import Iterable

LATIN_LETTER = "[0-9A-Za-zÀ-ɏ]"
# A file's name or a tag may write "Ann Lee" as "ann_lee", "ann.lee" or "AnnLee".
BETWEEN_WORDS = r"[\s_.-]*"


def mention_of(words: Iterable[str], quoted: Iterable[str] = ()) -> re.Pattern[str]:
    def any_of(texts: Iterable[str]) -> str:
        longest_first = sorted(filter(str.strip, texts), key=len, reverse=True)
        return "|".join(BETWEEN_WORDS.join(map(re.escape, word.split())) for word in longest_first) or "(?!)"

    # Only whole words count, so that erasing "Al" leaves "also" alone. Scripts without spaces have no such edges.
    whole = rf"(?<!{LATIN_LETTER})(?:{any_of(words)})(?!{LATIN_LETTER})"
    return re.compile(rf"""{whole}|(?<=['"])(?:{any_of(quoted)})(?=['"])""", re.IGNORECASE)
