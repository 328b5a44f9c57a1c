"""What a statement affirms and denies, as far as its small words show."""

from functools import lru_cache

from smriti.model.words import among, terms

USE = "use"
IS = "is"

_REASONS = among("because since so therefore")
_BREAKS = among("; but")
_NEGATIONS = among("not no never nor stop avoid against не нет nicht kein 不 没")
_UNDOINGS = among("drop remove delete abandon ditch rid deprecate retire skip uninstall")
_CONTRASTS = among("instead rather without")
_MOVES = among("switch migrate move change")
_REPLACES = among("replace swap")
_PREFERS = among("prefer choose pick favor favour")
_USES = among("use adopt choose pick prefer follow target switch standardize standardise")
_LEADS = {
    **dict.fromkeys(_USES, USE),
    **dict.fromkeys(among("is = become"), IS),
    **dict.fromkeys(among("with by through via over"), "with"),
    **dict.fromkeys(among("in on at into under inside as"), "in"),
    **dict.fromkeys(among("for when if during per unless while"), "for"),
    **{word: word for word in ("to", "from")},
}
_SILENT = among(
    ", a an the we i our it its this that these they their there do does did will would should"
    " shall must always all any every and of than longer anymore now still currently just also"
    " decided agreed going go get got turn keep store live run set put stay remain please"
    " again back enable true"
)
_OPPOSITES = {
    term: base
    for base, words in {
        "": "disable off false",
        "can": "forbid forbidden disallow prohibit ban deny denied",
        "requir": "optional unnecessary",
        "includ": "exclude omit",
        "accept": "reject refuse",
        "support": "unsupported",
    }.items()
    for term in among(words)
}
_PERMITS = among("allow permit may")


class Clause:
    """One thing affirmed or denied."""

    def __init__(self, denied: bool = False, instead: "Clause | None" = None) -> None:
        self.denied = denied
        self.instead = instead
        """For `X instead of Y`, the clause about X."""
        self.leads: dict[str, str] = {}
        """Its terms in order, each with the kind of small word that it comes after."""
        self.written: dict[str, str] = {}

    def quote(self, chosen: set[str]) -> str:
        return " ".join(word for term, word in self.written.items() if term in chosen)


@lru_cache(maxsize=4096)
def clauses(text: str) -> tuple[Clause, ...]:
    sentences: list[list[tuple[str, str]]] = [[]]
    for term, written in terms(text):
        if term in _REASONS and sentences[0]:
            break
        if term in _BREAKS:
            sentences.append([])
        else:
            sentences[-1].append((term, written))
    return tuple(clause for words in sentences for clause in _sides(words) if clause.leads)


def _sides(words: list[tuple[str, str]]) -> list[Clause]:
    """One clause, or two where a sentence names what it turns down."""
    start, end, resume = _turned_down([term for term, _ in words])
    kept = _clause(words[:start] + [(USE, "")] * (end < resume) + words[resume:], Clause())
    if kept.denied or not kept.leads or start == end:
        return [_clause(words, Clause())] if start < end else [kept]
    return [kept, _clause(words[start + 1 : end], Clause(denied=True, instead=kept))]


def _turned_down(said: list[str]) -> tuple[int, int, int]:
    """Where the words for the loser start and end, marker included, and where the rest goes on."""
    for at, term in enumerate(said):
        before, after = said[:at], said[at + 1 :]
        if term in _REPLACES and "with" in after:
            return at, (end := said.index("with", at)), end + 1
        if term == "from" and "to" in after and not _MOVES.isdisjoint(before):
            return at, (end := said.index("to", at)), end + 1
        if (
            term in _CONTRASTS
            or (term == "not" and before[-1:] in ([","], ["and"]))
            or (term == "over" and not _PREFERS.isdisjoint(before))
        ):
            end = at + 1 + next((n for n, t in enumerate(after) if t in ("for", ",")), len(after))
            return at, end, end
    return 0, 0, 0


def _clause(words: list[tuple[str, str]], clause: Clause) -> Clause:
    lead = previous = ""
    for term, written in words:
        undoes = term in _UNDOINGS and (not clause.leads or previous == IS)
        if term in _NEGATIONS or undoes or term in _OPPOSITES:
            clause.denied = not clause.denied
            term = _OPPOSITES.get(term, "")
        elif term in _LEADS:
            # In `is stored in X` the place is the value, but in `for use in X` it is still a scope.
            if previous == "go" and term == "with":
                lead = USE
            elif lead != "for" or term == IS:
                lead = _LEADS[term]
        previous = term
        if term and term not in _LEADS and term not in _SILENT:
            term = "can" if term in _PERMITS else term
            clause.leads.setdefault(term, lead)
            clause.written.setdefault(term, written)
    return clause
