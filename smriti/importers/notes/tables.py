"""A table's row as the list item that says the same."""

import re

from smriti.importers.notes import cues
from smriti.importers.notes.labels import Meaning, labelled, named
from smriti.importers.notes.outline import Block
from smriti.importers.notes.wording import is_nothing, plain

_COLUMNS = {
    "number": re.compile(r"#|no\.?|nr|date|when"),
    "id": re.compile(r"id|key|slug"),
    "status": re.compile(r"status|state|done\??|✓|✅|"),
    "topic": re.compile(r"topic|area|aspect|concern|category"),
    "Why": re.compile(
        r"why\b.*|reason.*|rationale|justification|result|outcome|problem|what happ.*"
    ),
    "field": re.compile(r"priority|intent|blocked by|depends on|owner|who|assignee|due|files?"),
    "choice": re.compile(r"choice|chosen|decision|what we chose"),
}
_DONE = re.compile(
    r"(?i)[✅✔✓☑]|\[x\]|(?:x|yes|done|completed?|finished|merged|shipped|resolved)\b"
)
_DROPPED = re.compile(r"(?i)\W*+(?:rejected|dropped|cancell?ed|superseded|won.?t)")
_TABULATED = ("decision", "task", "question", "assumption", "finding", "hypothesis", "failure")
_ATTEMPTS = ("approach", "option", "idea", "strategy")
_ROW_NUMBER = re.compile(r"\W*[A-Za-z]?-?\d+\W*")


def as_item(row: Block, section: Meaning) -> tuple[Meaning, Block]:
    """The item, and the meaning that it has: its section's, unless the header gives another."""
    cells = [(plain(head), cell) for head, cell in row.cells]
    if len(cells) == 2 and labelled(both := f"{plain(cells[0][1])}: {cells[1][1]}").meaning:
        return section, Block("item", both, row.first, row.last)
    roles = [_role(head) for head, _ in cells]
    main = _main_column(cells, roles)
    results = zip(cells, roles, strict=True)
    outcome = " ".join(plain(cell) for (_, cell), role in results if role in ("Why", "status"))
    section = _meaning(section, cells[main][0], outcome)
    text, box, details = cells[main][1], "", []
    for column, ((head, cell), role) in enumerate(zip(cells, roles, strict=True)):
        if column == main or role == "number" or (is_nothing(cell) and not _DONE.match(cell)):
            continue
        if role == "status":
            box = _box(cell)
        elif role in ("topic", "choice", "") and column < main and not is_nothing(text):
            text = f"{cell}: {text}"
        elif not (role == "id" and _ROW_NUMBER.fullmatch(cell)):
            details.append(f"{'Why' if role == 'Why' else head}: {cell}")
    if not section.is_record:
        return section, Block("item", row.text, row.first, row.last)
    children = tuple(Block("line", detail, row.first, row.last) for detail in details)
    box = "" if section.role == "failure" else box
    return section, Block("item", box + text, row.first, row.last, children=children)


def _meaning(section: Meaning, head: str, outcome: str) -> Meaning:
    """What a row is, given the header of its main column and what came of it."""
    headed = named(head)
    if not section.is_record and headed and headed.role in _TABULATED:
        section = headed
    if section.mark == "tried" and cues.worked(outcome):
        return Meaning("aside")
    if not section.is_record and head.lower() in _ATTEMPTS and cues.failed(outcome):
        return Meaning("failure")
    return section


def _box(status: str) -> str:
    if _DONE.match(plain(status)):
        return "[x] "
    return "[-] " if _DROPPED.match(status) else ""


def _role(head: str) -> str:
    return next((role for role, names in _COLUMNS.items() if names.fullmatch(head.lower())), "")


def _main_column(cells: list[tuple[str, str]], roles: list[str]) -> int:
    choices = [column for column, role in enumerate(roles) if role == "choice"]
    free = [column for column, role in enumerate(roles) if not role]
    kinds = [
        c
        for c in free
        if (meaning := named(cells[c][0]))
        and meaning.role in ("task", "question", "assumption", "finding")
    ]
    return (choices[-1:] or kinds or free or [0])[0]
