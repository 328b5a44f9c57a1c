"""A note as a sequence of blocks, in which only list items have others inside them."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from smriti.importers.notes.labels import labelled
from smriti.importers.notes.tidy import tidy, too_deep, too_many
from smriti.model import limits
from smriti.model.values import NamedTuple

_MOST_BLOCKS = 10 * limits.CHECKPOINT_ITEMS
_WRAPS_AT = 68
_UNFINISHED = re.compile(r"(?:,|\b(?:a|an|the|and|or|but|to|of|in|for|with|that|is|because))$")


class Block(NamedTuple):
    shape: str
    """One of: heading, line, item, row, code, rule."""
    text: str
    first: int
    last: int
    level: int = 0
    """A heading's level. For a line, 1 where it opens a paragraph."""
    children: tuple["Block", ...] = ()
    cells: tuple[tuple[str, str], ...] = ()
    """A row's cells, each after the header of its column."""
    language: str = ""


def outline(text: str) -> list[Block]:
    lines = tidy(text)
    return list(_Walk(lines).blocks())


@cache
def _parser() -> MarkdownIt:
    # Indentation in a note is layout far more often than code. Inline markup is left as written,
    # since `__init__` and `2 ** n` must survive. The guard acts before the parser's own cap on
    # nesting, which drops text without a word.
    parser = MarkdownIt("commonmark", {"maxNesting": 4 * limits.NESTING, "html": False})
    parser.enable("table").disable(["code", "blockquote", "reference", "inline", "text_join"])
    parser.block.ruler.before("table", "guard", _guard)
    return parser


def _guard(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    if state.level > 2 * limits.NESTING:  # A list and its item are a level each.
        raise too_deep(line + 1)
    if len(state.tokens) > 3 * _MOST_BLOCKS:
        raise too_many("paragraphs", _MOST_BLOCKS)
    return False


class _Walk:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.tokens = iter(_parser().parse("\n".join(lines) + "\n"))

    def blocks(self) -> Iterator[Block]:
        """The blocks up to the end of the list item that the walk is in, or of the note."""
        for token in self.tokens:
            first, last = (token.map[0] + 1, token.map[1]) if token.map else (0, 0)
            match token.type:
                case "list_item_close":
                    return
                case "list_item_open":
                    yield from self._item(first)
                case "paragraph_open":
                    yield from self._paragraph(next(self.tokens).content, first)
                case "heading_open":
                    yield from self._heading(token, first, last)
                case "table_open":
                    yield from self._rows()
                case "fence":
                    language = token.info.strip()
                    yield Block("code", token.content.strip("\n"), first, last, language=language)
                case "hr":
                    yield Block("rule", "", first, last)

    def _paragraph(self, content: str, first: int) -> Iterator[Block]:
        """A block for each line that stands alone; a wrapped one rejoins the line before it."""
        parts: list[str] = []
        start = first
        for number, line in enumerate(map(str.strip, content.split("\n")), first):
            if parts and not self._continues(parts[-1], line, number, start):
                yield Block("line", " ".join(parts), start, number - 1, int(start == first))
                parts, start = [], number
            parts.append(line)
        yield Block("line", " ".join(parts), start, start + len(parts) - 1, int(start == first))

    def _continues(self, before: str, line: str, number: int, start: int) -> bool:
        if labelled(line).meaning or line.startswith(("- ", "* ")):
            return False
        if before.rstrip("*").endswith("?") and line.lstrip("*").startswith(("A:", "Answer:")):
            return True
        if before.endswith((":", "**")) and len(before) < _WRAPS_AT:
            return False
        if self._margin(number) > self._margin(start) or _UNFINISHED.search(before[-12:]):
            return True
        if before.endswith((".", "?", "!", "。", "？")) or line.endswith(":") or line[:2] == "**":
            return False
        return len(before) >= (_WRAPS_AT - 18 if line[:1].islower() else _WRAPS_AT)

    def _margin(self, number: int) -> int:
        line = self.lines[number - 1]
        return len(line) - len(line.lstrip())

    def _item(self, first: int) -> Iterator[Block]:
        inside = list(self.blocks())
        if not inside or inside[0].shape not in ("line", "heading"):
            yield from inside
            return
        # Markdown reads an unindented line straight after a bullet as more of that bullet.
        # In a note it is the next label, or the next thought.
        loose = (n for n, block in enumerate(inside) if n and not self._margin(block.first))
        end = next(loose, len(inside))
        yield Block("item", inside[0].text, first, inside[0].last, children=tuple(inside[1:end]))
        yield from (block._replace(level=block.level or 1) for block in inside[end : end + 1])
        yield from inside[end + 1 :]

    def _heading(self, token: Token, first: int, last: int) -> Iterator[Block]:
        content = next(self.tokens).content
        above, _, title = content.rpartition("\n")
        if token.markup == "-" and (above or title.endswith(".") or labelled(title).rest):
            # Prose with a rule straight under it.
            yield from self._paragraph(content, first)
            yield Block("rule", "", last, last)
        else:
            yield Block("heading", content.replace("\n", " "), first, last, int(token.tag[1]))

    def _rows(self) -> Iterator[Block]:
        header: list[str] = []
        cells: list[str] = []
        number = 0
        while (token := next(self.tokens)).type != "table_close":
            if token.type == "tr_open" and token.map:
                cells, number = [], token.map[1]
            elif token.type == "inline":
                cells.append(token.content)
            elif token.type == "tr_close" and not header:
                header = cells
            elif token.type == "tr_close" and "|" not in self.lines[number - 1]:
                yield Block("line", cells[0], number, number, 1)
            elif token.type == "tr_close":
                row = tuple(zip(header, cells, strict=False))
                yield Block("row", " | ".join(cells), number, number, cells=row)
