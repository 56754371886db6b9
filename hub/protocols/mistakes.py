"""A value that a model of the API refuses, as one plain sentence with the remedy. The command line and MCP share it."""

import re

from pydantic_core import ErrorDetails

from sheaf.models._base import NO_NUL, SUBJECT

NOT_UTF8 = "An argument is not valid UTF-8."

_SUBJECT = "up to 128 small letters, digits, dots, dashes and underscores, such as agent.beta"
_GRANTEE = ("reader or writer", f"group:NAME, or a subject of {_SUBJECT}")
_NODE = "agent, note, project, task, event or artifact, then a colon and its name"
# For each field that has a pattern: what one value is called, and what to write.
_FORMS = {
    "visibility": ("visibility", "private, shared or direct:SUBJECT, such as direct:{subject}"),
    **dict.fromkeys(("readers", "writers"), _GRANTEE),
    **dict.fromkeys(("subject", "members", "about", "participants", "to_agent"), ("subject", _SUBJECT)),
    "pair": ("pair", "two subjects with a comma between them, such as agent.alpha,agent.beta"),
    "languages": ("language", "a code of Tesseract's, such as eng or fra"),
    "pages": ("range of pages", "3, 2-9, 40- or 2-4,9, for example"),
    "metadata": ("key for metadata", "one without a dot"),
    "supersedes": ("note's id", "the whole id of a note of yours, which begins with mem_"),
    "consumer_id": ("consumer", "up to 128 letters, digits and the marks . _ : @ / -"),
    "idempotency_key": ("idempotency key", "up to 256 printable characters of ASCII"),
    "node": ("node", _NODE),
    "target": ("target of a relation", _NODE),
    "type": (
        "type of relation",
        "about, relates_to, depends_on, blocks, produced_by, updates, disputes, references or x-NAME",
    ),
}
_FORMS_OF_MODELS = {"ReadersChange": _GRANTEE, "MembersChange": _FORMS["subject"]}


def plain_sentence(model: str, field: str, called: str, error: ErrorDetails) -> str:
    """`field` is the name in Python, and `called` is what the user knows it by."""
    limits, value = error.get("ctx", {}), error["input"]
    given = repr(value[:80]) if isinstance(value, str) else "That"
    match error["type"]:
        case "string_unicode":
            return NOT_UTF8
        case "string_pattern_mismatch":
            form = _FORMS.get(field) or _FORMS_OF_MODELS.get(model)
            if form and limits["pattern"] != NO_NUL:
                subject = value if "." in value and re.fullmatch(SUBJECT, value) else "agent.beta"
                return f"{given} is no {form[0]}: write {form[1].format(subject=subject)}."
            return f"{given} has a character that the {called} cannot have: leave it out."
        case "string_too_short":
            return f"An empty value will not do for the {called}: give some text."
        case "string_too_long":
            return f"A value for the {called} is too long: give {limits['max_length']:,} characters at most."
        case "too_long":
            return f"There are too many values for the {called}: give {limits['max_length']:,} at most."
        case "greater_than_equal":
            return f"The value for {called} is too small: give {limits['ge']:,} or more."
        case "less_than_equal":
            return f"The value for {called} is too large: give {limits['le']:,} at most."
        case "value_error" if field == "meta" and "[key]" in error["loc"]:
            return f"{given} is no key to filter by: write KEY, KEY.from or KEY.to."
        case "value_error":
            return f"{given} will not do for the {called}: {limits['error']}."
        case _ if field in ("meta", "metadata"):
            return f"A value will not do for the {called}: give a string, a number, true or false."
    return f"{given} will not do for the {called}: {error['msg'].replace('Input', 'it', 1)}."
