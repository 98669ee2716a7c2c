"""Chinese wikitext's conversion markup, which gives a word for each region."""

import re
from itertools import permutations

_MARKUP = re.compile(r"-\{(?:([A-Z;-]{1,5})\|)?([^{}]{0,1000}+)\}-")
_FORM = r"zh(?:-[a-z]{2,4})?\s*+:\s*+([^;|{}\[\]\n]{1,100}+)"
_FORMS = re.compile(_FORM)
# Templates such as NoteTA hold the same rules, without the markup around them.
_RULE = re.compile(rf"{_FORM}(?:;\s*+{_FORM}){{1,8}}")
_WHOLE_ANCHOR = re.compile(r"\[\[([^\[\]|]++)\|-\{$")
# These are found twice as fast as with `in`.
_CLOSER, _VARIETY = re.compile(r"\}(?=-)"), re.compile("z(?=h-)")
_NOT_SHOWN = frozenset("HT-")  # flags of a rule for the whole page, or for its title


def _shown(markup: re.Match[str]) -> str:
    if _NOT_SHOWN.intersection(markup[1] or ""):
        return ""
    first = _FORMS.search(markup[2])
    return first[1].strip() if first else markup[2]


def without_conversions(wikitext: str) -> str:
    return _MARKUP.sub(_shown, wikitext) if _CLOSER.search(wikitext) else wikitext


def variant_names(title: str, wikitext: str) -> list[tuple[str, str]]:
    """Pairs of a name and a link target. Each form of a word names the article of any other."""
    pairs: list[tuple[str, str]] = []
    if not _VARIETY.search(wikitext):
        return pairs
    subject = wikitext.find("'''")  # the first bold words name the page itself
    for rule in _RULE.finditer(wikitext):
        forms = dict.fromkeys(form.strip() for form in _FORMS.findall(rule[0]))
        link = _WHOLE_ANCHOR.search(wikitext, max(0, rule.start() - 260), rule.start())
        if link and wikitext.startswith(("}-]]", ";}-]]"), rule.end()):
            pairs += [(form, link[1]) for form in forms]
        elif subject >= 0 and rule.start() == subject + len("'''-{"):
            pairs += [(form, title) for form in forms]
        else:
            pairs += permutations(forms, 2)
    return list(dict.fromkeys(pairs))
