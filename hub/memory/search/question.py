"""What a query asks for. Any word may match, a quoted phrase must, and nothing is a syntax error."""

from dataclasses import dataclass

import regex

from hub.memory.search.terms import UNSPACED, WORD, fold, terms

Phrase = tuple[str, ...]

# A quote after a digit means inches, and opens nothing.
_QUOTED = regex.compile(r'(?<![0-9])["“”„]([^"“”„]*)["“”„]')
_SPACED_WORD = rf"(?:(?!{UNSPACED}){WORD[:-1]})+"
# Commas and slashes part a list, unless they are inside a number or a date.
_PIECE = regex.compile(
    rf"(?P<run>{UNSPACED}+)|{_SPACED_WORD}(?:(?:[-‐–_.:@#'’]+|(?<=[0-9])[,/](?=[0-9]{{1,3}}\b)){_SPACED_WORD})*"
)
# What is not part of the word: an English possessive, or an elided article as in l'école.
_CLITIC = regex.compile(r"['’]s$|^(?:[cdjlmnst]|qu|un|\p{L}{1,3}ll)['’](?=\p{L}{2})")
_IDENTIFIER = regex.compile(r"_|[0-9]{5}|^(?=.{5})(?=.*\p{L})(?=.*[0-9])(?![0-9]+-?\p{L}+$)")
_STOP_WORDS = frozenset(
    """a about after all also am an and any anyone anything are as at be been being between both but by can could did
    do does doing done for from had has have having he her here him his how i if in into is it its may me might much
    must my no not of on onto or our please shall she should so some such tell than that the their them then there these
    they this those to upon us very was we were what when where whether which while who whom whose why will with would
    you your""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Question:
    required: list[Phrase]
    optional: list[Phrase]
    # Such as INV-2031-0042 or max_retries. A page that holds one comes before any that does not.
    identifiers: list[Phrase]

    @property
    def terms(self) -> set[str]:
        return {term for phrase in (*self.required, *self.optional) for term in phrase}


def understand(query: str) -> Question:
    required = [phrase for quoted in _QUOTED.findall(query) if (phrase := tuple(terms(quoted)))]
    telling: list[Phrase] = []
    common: list[Phrase] = []
    identifiers: list[Phrase] = []
    for piece in _PIECE.finditer(fold(_QUOTED.sub(" ", query))):
        text = _CLITIC.sub("", piece[0])
        whole = tuple(terms(text))
        if piece["run"]:
            # Pairs of characters stand in for words. A single one counts only where it stands alone.
            telling += [(pair,) for pair in whole[1::2] or whole]
        elif regex.search(r"[0-9_'’]", text):
            # Its parts mean little: "2031" is no match for INV-2031-0042, nor "o" for O'Neill.
            telling.append(whole)
            identifiers += [whole] if _IDENTIFIER.search(text) else []
        else:
            for word in regex.findall(WORD, text):
                (common if word in _STOP_WORDS else telling).append(tuple(terms(word)))
    optional = telling if telling or required else common
    return Question(*([*dict.fromkeys(filter(None, phrases))] for phrases in (required, optional, identifiers)))
