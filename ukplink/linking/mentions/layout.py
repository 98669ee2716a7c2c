"""Takes out of a text what would mislead detection. Every character keeps its offset."""

import re

_URL = re.compile(r"(?:https?://|www\.)[!-~]+")
_MAIL = re.compile(r"(?a)(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]+")
_WRAP = re.compile(r"\n(?<=[^\n]{40}\n)(?=[ \t]{0,8}(\w))")
# As a sentence splitter leaves "St. Louis" and "J. Smith".
_AFTER_INITIAL = re.compile(r"(?<!\S)([A-Z][a-z]?\.)(\r?\n)(?=[A-Z][a-z])")
_CARRIAGE_RETURN = re.compile(r"\r(?=\n)")
# Lines are taken to be wrapped if this share of the long ones is followed by a small letter.
_WRAPPED_SHARE = 0.3


def _blank(match: re.Match[str]) -> str:
    address = match[0].rstrip(".,)")
    return "/" * len(address) + match[0][len(address) :]


def running_text(text: str) -> str:
    """Without web and mail addresses, and with wrapped lines joined."""
    if "://" in text or "www." in text:
        text = _URL.sub(_blank, text)
    if "@" in text:
        text = _MAIL.sub(_blank, text)
    if "\n" not in text:
        return text
    text = _AFTER_INITIAL.sub(lambda match: match[1] + " " * len(match[2]), text)
    openings = _WRAP.findall(text)
    if sum(map(str.islower, openings)) > _WRAPPED_SHARE * len(openings):
        text = _WRAP.sub(" ", _CARRIAGE_RETURN.sub(" ", text))
    return text
