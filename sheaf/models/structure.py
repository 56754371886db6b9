"""A document's outline, tables and passages."""

from typing import Literal

from pydantic import Field

from sheaf.models._base import Listed, Model, Request
from sheaf.models._sizes import MOST_ROWS
from sheaf.models.derivation import Box, JobStatus, Problem


class Derived(Model):
    """Says which job's text a reply is made of. Unless its status is `completed`, text is missing."""

    artifact_id: str
    job_id: str
    status: JobStatus
    role: Literal["data"] = "data"
    trust: Literal["untrusted-data"] = "untrusted-data"


class Heading(Model):
    level: int
    text: str
    page: int


class Outline(Derived):
    headings: list[Heading]


class Table(Model):
    table: int = Field(description="Its number, from 1.")
    pages: tuple[int, int] = Field(description="The first and the last.")
    caption: str | None
    header: list[list[str]]
    row_count: int = Field(description="Without the header.")
    warnings: list[str] = Field(description="Those of its pages.")


class TableList(Derived):
    tables: list[Table]


class TableQuery(Request):
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=1000, ge=1, le=MOST_ROWS)
    format: Literal["json", "csv"] = Field(default="json", description="CSV holds the whole table.")


class TableRows(Table, Derived):
    rows: list[list[str]]
    next_offset: int | None


class PassageQuery(Request):
    max_chars: int = Field(default=2000, ge=50, le=1_000_000, description="The most that one passage holds.")
    cursor: str | None = None


class Passage(Model):
    text: str = Field(description="Markdown.")
    page: int
    section: list[str] = Field(description="The headings that it stands under, outermost first.")
    box: Box | None


class PassageList(Derived, Listed):
    passages: list[Passage]
    problems: list[Problem] = Field(description="Those of this reply's pages of which text is missing.")
