"""Walking a note's blocks, and giving each to the section that it stands in."""

import re
from collections.abc import Iterator, Sequence

from smriti.importers.notes import wording
from smriti.importers.notes.artifacts import artifact
from smriti.importers.notes.labels import PROSE, TASK, Meaning, labelled, named, suggested
from smriti.importers.notes.outline import Block
from smriti.importers.notes.sheet import Entry, Sheet
from smriti.importers.notes.tables import as_item
from smriti.model import limits

_END = Block("rule", "", 0, 0)
_BOLD = re.compile(r"\W{0,4}?(?:\d{1,2}\. )?(\*\*|__)(?:(?!\1).){1,200}+\1:?")
_NUMBER = re.compile(r"[A-Z]?\d{1,3}[.):] ")
_PROSE_ROLES = ("prose", "aside", "title", "why", "paths")


class Reader:
    def __init__(self) -> None:
        self.sheet = Sheet()
        self._headings: list[tuple[int, Meaning, Entry | None]] = []
        """The open headings: each one's level, meaning, and the record that it states, if any."""
        self._label: Meaning | None = None
        """A label's section, which ends with the list or the paragraph after it."""
        self._owner: Entry | None = None
        """The record that the blocks being read are details of."""
        self._latest: Entry | None = None
        self._taken = ""
        """The shape of what the section last took: after a list, prose is an afterword."""
        self._caption: Block | None = None

    def read(self, blocks: Sequence[Block]) -> Sheet:
        for block, after in zip(blocks, [*blocks[1:], _END], strict=False):
            self.sheet.see(block)
            if len(block.text) > limits.TEXT_CHARS:
                self.sheet.add_prose(block)
            elif block.shape == "heading":
                self._heading(block, after)
            elif block.shape == "line":
                self._line(block, after)
            elif block.shape == "rule":
                self._open(None)
            else:
                self._listed(block, self._section, self._owner)
                self._taken = self._taken if block.shape == "code" else "item"
            self._caption = block if block.shape in ("line", "heading") else None
        return self.sheet

    @property
    def _section(self) -> Meaning:
        return self._label or (self._headings[-1][1] if self._headings else PROSE)

    def _open(self, label: Meaning | None) -> None:
        self._label, self._taken = label, ""
        self._owner = self._headings[-1][2] if self._headings and not label else None

    def _heading(self, block: Block, after: Block) -> None:
        while self._headings and self._headings[-1][0] >= block.level:
            self._headings.pop()
        self._open(None)
        self._latest = self._owner or self._latest
        meaning, entry = self._headed(block, after)
        self._headings.append((block.level, meaning, entry))
        self._open(None)

    def _headed(self, block: Block, after: Block) -> tuple[Meaning, Entry | None]:
        """What a heading's section means, and the record that the heading itself states."""
        text, (label, rest, plural) = wording.title(block.text), labelled(block.text)
        is_title = not self.sheet.title and (block.level == 1 or self.sheet.opens_with(block))
        meaning = named(text) if is_title else suggested(text)
        if label and rest and label.is_record and not plural:
            entry = self.sheet.add(label, rest, block)
            if is_title:
                self.sheet.entitle(text, block)
            return PROSE, entry
        if label and rest and label.role == "objective":
            self.sheet.add_text(label.role, rest, block)
            return PROSE, None
        if is_title and (not meaning or meaning.role in _PROSE_ROLES):
            self.sheet.entitle(text, block)
            return (suggested(text) if after.shape == "item" else None) or PROSE, None
        if meaning:
            self.sheet.use(block, says_nothing=True)
            return meaning, None
        if text.lower().startswith(("how to ", "steps to ")):
            return PROSE, self.sheet.add(Meaning("procedure"), text, block)
        if self._states_a_record(text, after):
            return PROSE, self.sheet.add(self._section, _NUMBER.sub("", text, count=1), block)
        if self._section.is_record:
            self.sheet.use(block)
        return self._section, self._owner

    def _states_a_record(self, title: str, after: Block) -> bool:
        """Whether a title inside a section of records is one, or only groups those under it."""
        if not self._section.is_record or self._section.role == "artifact":
            return False
        if after.shape in ("item", "row"):
            if wording.unboxed(after.text)[0]:
                return False
            explained = labelled(after.text).meaning == Meaning("why")
            whole = title.count(" ") >= 3 or bool(_NUMBER.match(title)) or title.endswith("?")
            return (
                explained
                or self._section.role == "procedure"
                or (whole and self._section.role != "task")
            )
        return after.shape == "line" or " " in title

    def _line(self, block: Block, after: Block) -> None:
        label, rest, plural = labelled(block.text)
        is_bold = bool(_BOLD.fullmatch(block.text))
        if not label and (is_bold or block.text.endswith(":")):
            label = suggested(wording.title(block.text).rstrip(":"))
        elif not label and block.text[-1:] not in ".?!" and after.shape in ("item", "line"):
            label = named(block.text) if block.level or block.text.isupper() else None
        if label and not rest:
            self._open(label)
            self.sheet.use(block, says_nothing=True)
        elif label:
            self._labelled(block, label, rest, plural, after)
        elif is_bold or (block.text.endswith(":") and after.shape != "rule"):
            self._subtitle(block, after, is_bold)
        else:
            self._unlabelled(block, after)

    def _labelled(
        self, block: Block, label: Meaning, rest: str, plural: bool, after: Block
    ) -> None:
        owner = self._owner or self._latest
        if owner and (label.role in ("why", "paths") or (self._owner and not label.is_record)):
            self.sheet.add_detail(owner, block)
            return
        self._open(PROSE if self._label else None)
        entry = self._stated(block, label, rest, plural)
        if after.shape == "item" and (plural or label.role in ("summary", "objective")):
            self._open(label if plural or after.first == block.last + 1 else self._label)
        elif after.shape == "item" and after.first == block.last + 1:
            self._owner = entry
        self._taken = "item"

    def _subtitle(self, block: Block, after: Block, is_bold: bool) -> None:
        """A bold line, or one that ends in a colon, with no known meaning."""
        text = wording.title(block.text).rstrip(":")
        if self._label and self._taken and not (is_bold and self._owner):
            self._open(PROSE)
        if text.lower().startswith(("how to ", "steps to ")):
            self._owner = self.sheet.add(Meaning("procedure"), text, block)
        elif (is_bold or after.shape == "code") and self._states_a_record(
            text + " " * (after.shape == "code"), after
        ):
            self._owner = self.sheet.add(self._section, _NUMBER.sub("", text, count=1), block)
            self._taken = "line"
        elif self._owner and not self._section.is_record:
            self.sheet.add_detail(self._owner, block)
        elif is_bold and self.sheet.opens_with(block):
            self.sheet.entitle(text, block)
        else:
            self._owner = None

    def _unlabelled(self, block: Block, after: Block) -> None:
        if self._label and self._taken and block.level:
            self._open(PROSE)
        section, (box, text) = self._section, wording.unboxed(block.text)
        if self._owner and not (self._taken == "item" and not self._headings):
            self.sheet.add_detail(self._owner, block)
        elif section.role == "why" and self._latest:
            self.sheet.add_detail(self._latest, block._replace(text=f"Why: {block.text}"))
        elif section.role in ("objective", "summary", "title"):
            self.sheet.add_text(section.role, block.text, block)
        elif section.is_record and self._stands_alone(block, after):
            self._latest = self.sheet.add(section, text, block, box)
        else:
            self.sheet.add_told(block)
            if section == PROSE:
                self.sheet.add_prose(block)
        self._taken = self._taken or "line"

    def _stands_alone(self, block: Block, after: Block) -> bool:
        """Whether a line in a section of records is one, and no foreword or afterword to a list."""
        if wording.is_nothing(wording.plain(block.text)):
            return True
        if self._section.role == "artifact" or after.shape in ("item", "row"):
            return False
        return self._taken != "item" or (
            self._section.role == "question" and block.text[-1:] == "?"
        )

    def _stated(
        self, block: Block, label: Meaning, rest: str, plural: bool, box: str = ""
    ) -> Entry | None:
        """Take what follows a label."""
        if label.is_record:
            inner, rest = wording.unboxed(rest)
            for text in _several(label, rest, plural):
                self._latest = self.sheet.add(label, text, block, box or inner)
            return self._latest
        if label.role == "prose":
            self.sheet.add_told(block._replace(text=rest))
            self.sheet.add_prose(block)
        elif label.role in ("objective", "summary", "title"):
            self.sheet.add_text(label.role, rest, block)
        return None

    def _listed(self, block: Block, section: Meaning, owner: Entry | None) -> None:
        """Read an item, a row or code, with all that is inside it."""
        if len(block.text) > limits.TEXT_CHARS or not block.text.strip():
            return
        if block.shape == "code":
            self._code(block, owner)
            return
        if block.shape == "row":
            section, block = as_item(block, section)
        section, owner = self._item(block, section, owner)
        for child in block.children:
            self._caption = None
            self._listed(child, section, owner)

    def _item(
        self, block: Block, section: Meaning, owner: Entry | None
    ) -> tuple[Meaning, Entry | None]:
        """Take one item, and return the section and the owner of the blocks inside it."""
        box, text = wording.unboxed(block.text)
        label, rest, plural = labelled(text)
        if block.children and not label and not box:
            name = wording.title(text)
            label = suggested(name[:-1]) if name.endswith(":") and not owner else named(name)
        if label and not rest and block.children and (label.is_record or not owner):
            self.sheet.use(block, says_nothing=True)
            return label, None
        if label and rest and (label.is_record or not (owner or section.is_record)):
            return PROSE, self._stated(block, label, rest, plural, box)
        if block.text.startswith(("[", "☐", "☑", "☒")) and box:
            section = (
                section
                if section.role in ("task", "question", "decision", "assumption", "hypothesis")
                and not owner
                else TASK
            )
        elif owner := owner or (self._latest if label == Meaning("why") else None):
            self.sheet.add_detail(owner, block)
            return section, owner
        if section.role in ("objective", "summary"):
            self.sheet.add_text(section.role, block.text, block)
        if (
            section.role != "failure"
            and (not section.is_record or section.mark == "done")
            and self.sheet.add_told(block)
        ):
            return PROSE, None
        if not section.is_record:
            return section, None
        if _groups(block, section):
            self.sheet.use(block)
            return section, None
        self._latest = self.sheet.add(section, text, block, box)
        return PROSE, self._latest

    def _code(self, block: Block, owner: Entry | None) -> None:
        if owner and owner.draft.kind == "procedure":
            self.sheet.add_detail(owner, block)
            return
        caption, above = "", self._caption
        if above and len(above.text) < 200 and not suggested(wording.title(above.text)):
            introduces = above.text.rstrip("*").endswith(":") or self._section.role == "artifact"
            if introduces:
                caption = wording.title(labelled(above.text).rest or above.text)
                self.sheet.use(above)
        self.sheet.add_draft(artifact(block, caption), block)


def _groups(item: Block, section: Meaning) -> bool:
    """Whether an item only names a group of those inside it, as `Backend:` does."""
    short = item.text.count(" ") < 2 and item.text.rstrip("*").endswith(":")
    lone_word = (
        " " not in item.text and item.text.isascii() and section.role in ("task", "decision")
    )
    return bool(item.children) and item.children[0].shape == "item" and (short or lone_word)


def _several(label: Meaning, text: str, plural: bool) -> Iterator[str]:
    """The statements after one label: `Entities: Redis, Celery` has two."""
    separator = ", " if label.role == "entity" else "; "
    is_list = (plural or label.role == "task") and not {"`", "("} & set(text)
    yield from text.split(separator) if is_list else [text]
