"""What may stand in a page's text."""

import re

_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]")


def clean(text: str) -> str:
    """Make every line end `\\n`, and drop what is not text."""
    return _NOT_TEXT.sub("", _LINE_END.sub("\n", text))
