"""Which languages a text is in, of those that have a stemmer. A change here needs a new `keyword.FORMAT`."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

# Every page is stemmed as English. One that is in another of these languages is stemmed in that too.
ENGLISH = "english"
_NAMES = dict(
    zip(
        "ar da de el en es fi fr hu it nl no pt ro ru sv ta tr".split(),  # noqa: SIM905
        """arabic danish german greek english spanish finnish french hungarian italian dutch norwegian portuguese
        romanian russian swedish tamil turkish""".split(),  # noqa: SIM905
        strict=True,
    )
)
OTHER_LANGUAGES = tuple(name for name in _NAMES.values() if name != ENGLISH)
# A sentence or two is enough, and a page may change its language on the way.
_SAMPLE, _SAMPLES = 200, 3
_LEAST_LIKELIHOOD = 0.7
# A sample with so many of these words, which are rare in our other languages, is English without asking the model.
_ENOUGH_ENGLISH = 3
_ONLY_ENGLISH = frozenset(
    """about and any are been between both but by can could from had has have his if into it its may must not of or our
    shall she should such than that the their them then there these they this those to were what when where which who
    with would you your""".split()  # noqa: SIM905
)


@cache
def identifier() -> LanguageIdentifier:
    """It takes half a second to load. Only the part of the model for our languages is kept."""
    whole = LanguageIdentifier.from_model_file(MODEL_FILE)
    whole.set_languages(list(_NAMES))
    tables = (whole.nb_ptc, whole.nb_pc, whole.nb_classes, whole.tk_nextmove, whole.tk_output)
    return LanguageIdentifier(*tables, norm_probs=True, tk_row=whole.tk_row)


def _is_plainly_english(sample: str) -> bool:
    return len(_ONLY_ENGLISH.intersection(sample.lower().split())) >= _ENOUGH_ENGLISH


def other_languages_of(text: str) -> tuple[str, ...]:
    """Those besides English."""
    count = min(len(text) // _SAMPLE + 1, _SAMPLES)
    starts = (max(len(text) * (2 * part + 1) // (2 * count) - _SAMPLE // 2, 0) for part in range(count))
    samples = (text[start : start + _SAMPLE] for start in starts)
    guesses = (identifier().classify(sample) for sample in samples if not _is_plainly_english(sample))
    return tuple(sorted({_NAMES[code] for code, likelihood in guesses if likelihood >= _LEAST_LIKELIHOOD} - {ENGLISH}))
