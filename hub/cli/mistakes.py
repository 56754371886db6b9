"""Saying in a plain sentence what was wrong, and what would be right."""

import re

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sheaf import SheafError
from sheaf.models._base import NO_NUL

_SUBJECT = "up to 128 small letters, digits, dots, dashes and underscores, such as agent.beta"
_GRANTEE = ("reader or writer", f"group:NAME, or a subject of {_SUBJECT}")
_NODE = "agent, note, project, task, event or artifact, then a colon and its name"
# For each field that has a pattern: what one value is called, and what to write.
_FORMS = {
    "visibility": ("visibility", "private, shared or direct:SUBJECT, such as direct:agent.beta"),
    **dict.fromkeys(("readers", "writers"), _GRANTEE),
    **dict.fromkeys(("subject", "members", "about", "participants"), ("subject", _SUBJECT)),
    "languages": ("language", "a code of Tesseract's, such as eng or fra"),
    "pages": ("range of pages", "3, 2-9 or 40-, for example"),
    "metadata": ("key for metadata", "one without a dot"),
    "supersedes": ("note's id", "one that `sheaf note list` shows"),
    "consumer_id": ("consumer", "up to 128 letters, digits and the marks . _ : @ / -"),
    "target": ("target of a relation", _NODE),
    "type": (
        "type of relation",
        "about, relates_to, depends_on, blocks, produced_by, updates, disputes, references or x-NAME",
    ),
}
_FORMS_OF_MODELS = {"ReadersChange": _GRANTEE, "MembersChange": _FORMS["subject"]}
_CALLED = {"q": "query", "add": "names to add", "remove": "names to remove", "meta": "--meta filter"}
_NOT_UTF8 = "An argument is not valid UTF-8."
# What typer passes on of pydantic's wording.
_JARGON = re.compile(r"^Invalid value: |Value error, |, unable to parse .*")


def misuse(complaint: str, command: str) -> str:
    """For what is refused before the command runs."""
    plain = _JARGON.sub("", complaint).replace("Input should be", "give").replace("a valid integer", "a whole number")
    plain = re.sub(r"greater than or equal to (\S+?)\.?$", r"\1 or more", plain)
    plain = re.sub(r"less than or equal to (\S+?)\.?$", r"\1 at most", plain)
    return f"{plain if plain.endswith(('.', '?')) else plain + '.'} See `{command} --help`."


def cause_of(error: SheafError | OSError | ValueError) -> str:
    match error:
        case OSError(filename=str()):
            return f"{error.filename}: {error.strerror}."
        case ValidationError():
            return _invalid(error.title, error.errors()[0])
        case UnicodeError():
            return _NOT_UTF8
    return str(error)


def _invalid(model: str, error: ErrorDetails) -> str:
    field = str(error["loc"][0]) if error["loc"] else "value"
    called, limits = _CALLED.get(field, field.replace("_", " ")), error.get("ctx", {})
    given = repr(error["input"][:80]) if isinstance(error["input"], str) else "That"
    match error["type"]:
        case "string_unicode":
            return _NOT_UTF8
        case "string_pattern_mismatch":
            form = _FORMS.get(field) or _FORMS_OF_MODELS.get(model)
            if form and limits["pattern"] != NO_NUL:
                return f"{given} is no {form[0]}: write {form[1]}."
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
    return f"{given} will not do for the {called}: {error['msg'].replace('Input', 'it', 1)}."
