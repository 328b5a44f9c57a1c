"""Turning what people type into the Markdown that they mean, with every line kept in its place."""

import re
from collections.abc import Iterator

from smriti.model import limits
from smriti.model.errors import BadInput
from smriti.model.text import printable

MOST_LINES = 500_000

_FENCE = re.compile(r"\s*+(?:[-*+] |\d{1,9}[.)] )?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_ITEM = re.compile(r"\s*+(?:[-*+]\s|\d{1,9}[.)]\s|\|)")
_LABEL = re.compile(r"(?:\*\*)?[^\W\d]")
_QUOTE = re.compile(r"(\s*+)((?:>(?![=\d]) ?)++)")
_COLOUR = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")
"""Text pasted from a page or a chat holds these, and Markdown takes none of them for a space."""
_COMMENT = re.compile(r"`[^`]*+`|(<!--)")
_FRONT_LINE = re.compile(r"[\w-]++\s*+[:=]|[\s#-]|$")
_FRONT_KEPT = re.compile(
    r"(title|objective|goal|summary|decisions|assumptions|tasks|todos?|(?:open_)?questions"
    r"|next(?:_steps)?|blockers|failures)\s*+[:=]\s*+(?:[|>]-?$|\[\]$)?(.*)",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(
    r"(?i)This session is being continued from a previous conversation|Co-Authored-By: "
    r"|🤖 Generated with "
)
"""How the lines start that a tool adds to what its agent wrote."""
_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^(\s*+)(?:[•◦▪‣●○■・⏺]\s*+|[–—→]\s|->\s|\(\d{1,2}\)\s|\d{1,2}、)", r"\1- "),
        (r"^(\s*+)[└⎿](?=\s++[✔□☐☒])", r"\1 "),  # A plan, as an agent's terminal draws it.
        (r"^(\s*+)□", r"\1☐"),
        (r"^(\s++)(?=✔)", r"\1- "),
        (r"^(\s*+)(?=\[[ xX]?\]\s|[☐☑☒])", r"\1- "),
        (r"^-(?=[A-Z][a-z]|\[[ xX]\])", "- "),
        (r"^(#{2,6})(?=[^\s#])", r"\1 "),
        (r"^\s*+(?:={2,}+|-{3,}+) ([^=]{1,80}) (?:={2,}+|-{3,}+)\s*+$", r"## \1"),
        (r"^\s*+(?:<details>)?<summary>(.{1,200})</summary>\s*+$", r"**\1**"),
        (r"^\s*+</?(?:details|summary|div|br|p)\b[^<>]*+>\s*+$", ""),
        (r"^( {4,}+|\t++)#", r"\1\\#"),  # A comment in indented code is no heading.
    )
]


def tidy(text: str) -> list[str]:
    text = _COLOUR.sub("", text)
    # Only these end a line in an editor, and so in the line numbers that evidence cites.
    lines = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if len(lines) > MOST_LINES:
        raise too_many("lines", MOST_LINES)
    lines = [line if line.isprintable() else printable(line).replace("\n", " ") for line in lines]
    return _repaired(_without_front_matter(_unwrapped(lines)))


def too_many(what: str, limit: int) -> BadInput:
    return BadInput(f"The note has more than {limit:,} {what}, which is the limit.", "Split it.")


def _unwrapped(lines: list[str]) -> list[str]:
    """Without the margin or the Markdown fence that a whole note may come in."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    margin = min((len(lines[n]) - len(lines[n].lstrip()) for n in filled), default=0)
    lines = [line[margin:] for line in lines]
    if len(filled) > 2 and re.fullmatch(r"`{3,}(markdown|md)\s*", lines[filled[0]]):
        lines[filled[0]] = ""
        if not lines[filled[-1]].strip("` "):
            lines[filled[-1]] = ""
    return lines


def _without_front_matter(lines: list[str]) -> list[str]:
    """Fields that a checkpoint has too become labelled lines, and the others blank ones."""
    head = [line.rstrip() for line in lines[:200]]
    if head[0] not in ("---", "+++") or head[0] not in head[2:]:
        return lines
    end = head.index(head[0], 2)
    if not (head[1][:1].islower() and all(map(_FRONT_LINE.match, head[1:end]))):
        return lines
    kept, wanted = [""], False
    for line in head[1:end]:
        if line[:1].isalpha():
            field = _FRONT_KEPT.match(line)
            wanted = bool(field)
            line = f"{field[1]}: " + field[2].strip("\"'") if field else ""
        kept.append(line if wanted and not line.startswith("#") else "")
    return [*kept, "***", *lines[end + 1 :]]


def too_deep(line: int) -> BadInput:
    return BadInput(
        f"Line {line} of the note is nested more than {limits.NESTING} deep.", "Flatten it."
    )


def _outside_code(lines: list[str]) -> Iterator[int]:
    """The numbers of the lines that are not fenced. On the way, quote marks and comments go."""
    last_close = max((n for n, line in enumerate(lines) if "-->" in line), default=-1)
    fence, hidden, quoted = "", False, False
    for number, line in enumerate(lines):
        if quoted or not fence:
            line = _unquoted(line, number + 1)
            quoted = line != lines[number]
        if not fence and (hidden or "<!--" in line) and number <= last_close:
            line, hidden = _uncommented(line, hidden, number < last_close)
        lines[number], mark = line, _FENCE.match(line)
        if fence:
            fence = "" if mark and mark[1].startswith(fence) and not mark[2].strip() else fence
        elif mark:
            fence = mark[1]
        elif line:
            yield number


def _unquoted(line: str, number: int) -> str:
    """A quotation says what plain text would, and the parser is quadratic on many of them."""
    if not (marks := _QUOTE.match(line)):
        return line
    if marks[2].count(">") > limits.NESTING:
        raise too_deep(number)
    return marks[1] + line[marks.end() :]


def _repaired(lines: list[str]) -> list[str]:
    """With bullets and headings made regular. Counting items here refuses a huge note quickly."""
    items = cells = shift = 0
    for number in _outside_code(lines):
        if _BOILERPLATE.match(line := _ODD_SPACE.sub(" ", lines[number])):
            lines[number] = ""
            continue
        for pattern, replacement in () if line[0].isalpha() else _REPAIRS:
            line = pattern.sub(replacement, line) if pattern.match(line) else line
        is_item, margin = bool(_ITEM.match(line)), len(line) - len(line.lstrip())
        # Markdown reads a list that is indented under a label as more of the label.
        shift = (
            margin
            if is_item and not shift and _LABEL.match(lines[number - 1])
            else min(shift, margin)
        )
        lines[number] = line[shift:]
        items, cells = items + is_item, cells + line.count("|")
        if max(items, cells // 10) > limits.CHECKPOINT_ITEMS:
            raise too_many("items", limits.CHECKPOINT_ITEMS)
    return lines


def _uncommented(line: str, hidden: bool, closes_later: bool) -> tuple[str, bool]:
    """What shows of a line, and whether a comment is still open at its end."""
    shown: list[str] = []
    start = position = 0
    while True:
        if hidden:
            if (end := line.find("-->", position)) < 0:
                return "".join(shown) + ("" if closes_later else line[start:]), closes_later
            start = position = end + len("-->")
        if not (found := _COMMENT.search(line, position)):
            return "".join(shown) + line[start:], False
        position, hidden = found.end(), bool(found[1])
        if hidden:
            shown.append(line[start : found.start()])
            start = found.start()
