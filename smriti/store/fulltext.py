"""A full-text table that may be missing, out of date, or beyond this build of SQLite."""

import sqlite3
from collections.abc import Callable, Iterable
from functools import cache

from smriti.model import terms
from smriti.model.values import NamedTuple

Row = tuple[int, tuple[str, ...]]
"""A row number, and the text of each column before it is split into terms."""

_STALE = 0
_EMPTY_STRUCTURE = bytes(7)


@cache
def available() -> bool:
    """Whether this SQLite has FTS5."""
    conn = sqlite3.connect(":memory:")
    try:
        conn.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
    except sqlite3.OperationalError:
        return False
    finally:
        conn.close()
    return True


def among(column: str, rows: list[int] | None) -> str:
    """The SQL condition that a column holds one of these numbers; None stands for all."""
    return "1" if rows is None else f"{column} IN ({', '.join(map(str, rows))})"


class FullText(NamedTuple):
    name: str
    columns: tuple[str, ...]
    source: Callable[[sqlite3.Connection, list[int] | None], Iterable[Row]]
    """The rows with these numbers, or else every row that it should hold."""
    keeps_terms: bool
    """It stores each row's terms, which doubles its size but lets a row go by number alone."""

    def create(self, conn: sqlite3.Connection) -> None:
        conn.execute(
            "CREATE TABLE IF NOT EXISTS index_versions"
            " (name TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID"
        )
        self.clear(conn)

    def usable(self, conn: sqlite3.Connection) -> bool:
        return self._version(conn) == terms.VERSION and available()

    def readable(self, conn: sqlite3.Connection) -> bool:
        """Another splitter's terms are near enough to search by, until a write rebuilds them."""
        return self._version(conn) != _STALE and available()

    def refresh(self, conn: sqlite3.Connection) -> bool:
        """Call before a write. False means that the write must pass the index by."""
        if not available():
            self._mark(conn, _STALE)
            return False
        if not self.usable(conn):
            self.clear(conn)
            self.insert(conn, self.source(conn, None))
        return True

    def insert(self, conn: sqlite3.Connection, rows: Iterable[Row]) -> None:
        verb = "REPLACE" if self.keeps_terms else "INSERT"
        conn.executemany(f"{verb} INTO {self.name} (rowid, {self._values()})", _split(rows))

    def delete(self, conn: sqlite3.Connection, rows: Iterable[Row]) -> None:
        if self.keeps_terms:
            conn.executemany(f"DELETE FROM {self.name} WHERE rowid = ?", (r[:1] for r in rows))
        else:
            values = self._values("'delete', ")
            conn.executemany(
                f"INSERT INTO {self.name} ({self.name}, rowid, {values})", _split(rows)
            )

    def clear(self, conn: sqlite3.Connection) -> None:
        if not available():
            self._wipe(conn)
            return
        content = "" if self.keeps_terms else ", content=''"
        conn.execute(f"DROP TABLE IF EXISTS {self.name}")
        conn.execute(
            f"CREATE VIRTUAL TABLE {self.name}"
            f" USING fts5({', '.join(self.columns)}, tokenize='porter ascii'{content})"
        )
        conn.execute(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS {self.name}_stems"
            f" USING fts5vocab({self.name}, 'row')"
        )
        self._mark(conn, terms.VERSION)

    def erase_traces(self, conn: sqlite3.Connection) -> None:
        """A deleted row's terms stay in the index until its segments are written anew."""
        if self.refresh(conn):
            command = "rebuild" if self.keeps_terms else "optimize"
            conn.execute(f"INSERT INTO {self.name} ({self.name}) VALUES (?)", [command])
        else:
            self._wipe(conn)

    def _wipe(self, conn: sqlite3.Connection) -> None:
        """Without FTS5 it cannot be dropped, but the plain tables under it can be emptied."""
        self._mark(conn, _STALE)
        tables = {name for (name,) in conn.execute("SELECT name FROM sqlite_master")}
        for part in ("data", "idx", "docsize", "content"):
            if f"{self.name}_{part}" in tables:
                conn.execute(f"DELETE FROM {self.name}_{part}")
        if f"{self.name}_data" in tables:
            conn.execute(
                f"INSERT INTO {self.name}_data VALUES (1, x''), (10, ?)", [_EMPTY_STRUCTURE]
            )

    def _version(self, conn: sqlite3.Connection) -> int:
        found = conn.execute("SELECT version FROM index_versions WHERE name = ?", [self.name])
        return int(next(found, [_STALE])[0])

    def _mark(self, conn: sqlite3.Connection, version: int) -> None:
        conn.execute("REPLACE INTO index_versions VALUES (?, ?)", [self.name, version])

    def _values(self, command: str = "") -> str:
        return f"{', '.join(self.columns)}) VALUES ({command}?{', ?' * len(self.columns)}"


def _split(rows: Iterable[Row]) -> Iterable[tuple[int | str, ...]]:
    return ((seq, *map(terms.spaced, texts)) for seq, texts in rows)
