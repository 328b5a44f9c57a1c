"""How two short statements bear on each other, judged by rules.

A false alarm costs more than a miss, so each rule asks that all but the point at issue agree.
"""

from functools import lru_cache

from smriti.model.clauses import IS, USE, Clause, clauses
from smriti.model.text import folded
from smriti.model.values import NamedTuple
from smriti.model.words import MOST_CHARS, among, is_quantity, terms

RESEMBLES = 0.65
"""From this score of `resembles` upwards, two texts are about the same work."""
ANSWERS = 0.8
"""The share of a question's terms that an answer must have."""

_ALTERNATIVES = {
    term: number
    for number, group in enumerate(
        (  # noqa: SIM905
            "public private internal,before after,open closed,pass fail succeed,soft hard"
            ",sync async,stateless stateful,client server,tab space,ascending descending"
            ",increase reduce decrease,faster slower,automatic automatically manual manually"
            ",parallel serial serially sequential sequentially,eager eagerly lazy lazily"
            ",hourly daily weekly monthly,static dynamic,main master,optimistic pessimistic"
        ).split(",")
    )
    for term in among(group)
}
_ADDITIVE = among(
    "add support accept handle has have include contain depend provide expose offer fix test can"
    " work require import export emit document review investigate check"
)
"""Verbs that hold of many things at once: to support Linux is not to drop macOS."""
_SCOPES = among(
    "production staging development test ci locally linux windows macos ios android frontend"
    " backend mobile web"
)
_DAYS = among("monday tuesday wednesday thursday friday saturday sunday weekday weekend")
_NUMBERED = among(
    "bug issue ticket pr migration step phase run experiment trial sprint rfc adr task"
    " number item record decision fact case"
)
_ATTRIBUTES = among(
    "branch name format language owner region engine backend framework strategy default provider"
    " license licence level mode database library manager algorithm encoding cause based"
)


class Relation(NamedTuple):
    kind: str
    """One of: restates, opposes."""
    reason: str = ""


def relate(a: str, b: str) -> Relation | None:
    """Whether two statements say the same or cannot both hold. None where neither is clear."""
    ours, theirs = clauses(a), clauses(b)
    if len(ours) == len(theirs) and all(map(_same, ours, theirs)):
        if (ours and _read_whole(a, b)) or folded(a) == folded(b):
            return Relation("restates")
        return None
    for one in ours:
        for other in theirs:
            if reason := _clash(one, other):
                return Relation("opposes", reason)
    return None


def _read_whole(a: str, b: str) -> bool:
    return max(len(a), len(b)) <= MOST_CHARS


def _same(one: Clause, other: Clause) -> bool:
    if one.denied != other.denied or one.leads.keys() != other.leads.keys():
        return False
    leads = {(lead, other.leads[term]) for term, lead in one.leads.items()}
    return not ({("from", "to"), ("to", "from")} & leads or _trade_places(one, other))


def _trade_places(one: Clause, other: Clause) -> bool:
    """`A calls B` is not `B calls A`, though `A is B` is `B is A`."""
    shape = list(one.leads.values())
    alike = shape == list(other.leads.values()) and set(shape) != {"", IS}
    moved = [(a, b) for a, b in zip(one.leads, other.leads, strict=True) if a != b]
    return alike and len(moved) > 1 and len(shape) > 2


def _clash(one: Clause, other: Clause) -> str:
    if one.leads.keys().isdisjoint(other.leads):
        return ""
    if one.denied != other.denied:
        return _denial(one, other) if one.denied else _denial(other, one)
    ours, theirs = one.leads.keys() - other.leads, other.leads.keys() - one.leads
    if (
        ours
        and theirs
        and not (one.instead or other.instead)
        and _are_rivals(one, ours, other, theirs)
    ):
        return f"`{one.quote(ours)}` against `{other.quote(theirs)}`"
    return ""


def _denial(denying: Clause, affirming: Clause) -> str:
    """A denial covers what is more specific than itself: `drop X` against `use X for Y`."""
    denied = denying.leads.keys() - {"can"}
    if not denied or not denied <= affirming.leads.keys():
        return ""
    extra = affirming.leads.keys() - denied - {"can"}
    chosen = len(extra) <= 4 and all(affirming.leads[term] in (USE, "with") for term in denied)
    if winner := denying.instead:
        everywhere = chosen and len(winner.leads) <= 2 and "for" not in winner.leads.values()
        both = winner.leads.keys() <= affirming.leads.keys() and not chosen
        if not both and (everywhere or len(extra - winner.leads.keys()) <= len(extra) // 2):
            return f"one turns down `{denying.quote(denied)}`, which the other chooses"
    elif (
        chosen
        or not extra
        or (len(extra) <= min(2, len(denied)) and not _is_exception(affirming, extra))
    ):
        return f"one rules out `{denying.quote(denied)}`, which the other affirms"
    return ""


def _is_exception(clause: Clause, extra: set[str]) -> bool:
    """Whether the extra terms give the denied thing's place to something else."""
    return any(clause.leads[term] == USE for term in extra)


def _are_rivals(one: Clause, ours: set[str], other: Clause, theirs: set[str]) -> bool:
    """Whether the terms in which two clauses differ are two values for one thing."""
    numeric = all(map(is_quantity, ours)), all(map(is_quantity, theirs))
    if any(numeric):
        amounts = all(numeric) and _is_amount(one, ours) and _is_amount(other, theirs)
        return amounts and _units(ours) == _units(theirs)
    if one.denied:
        return False
    if len(ours) == len(theirs) == 1 and _exclude_each_other(*ours, *theirs):
        return _is_predicated(one, ours) and _is_predicated(other, theirs)
    if _numbers_a_thing(one, ours) and _numbers_a_thing(other, theirs):
        return False
    if _is_additive(one) or _is_additive(other) or not _SCOPES.isdisjoint(ours | theirs):
        return False
    if _DAYS.isdisjoint(ours) != _DAYS.isdisjoint(theirs):  # `on Fly.io` and `on Friday`
        return False
    return _fill_one_place(one, ours, other, theirs)


def _fill_one_place(one: Clause, ours: set[str], other: Clause, theirs: set[str]) -> bool:
    leads = {_value_lead(one, ours), _value_lead(other, theirs)}
    if "" in leads or (len(leads) > 1 and USE not in leads):
        return False
    shared, names = one.leads.keys() - ours, (_is_name(one, ours), _is_name(other, theirs))
    if IS in leads:  # A thing can be both `fast` and `small`, but has one name and one owner.
        return (all(names) and len(ours | theirs) <= 4) or not _ATTRIBUTES.isdisjoint(shared)
    return USE in leads or any(names) or len(shared) > 1


def _numbers_a_thing(clause: Clause, chosen: set[str]) -> bool:
    """`in queue 7` is one of many places, where `use Python 3` is a choice."""
    return any(term.isdigit() and clause.leads[term] not in (USE, IS) for term in chosen)


def _is_additive(clause: Clause) -> bool:
    return any(
        term in _ADDITIVE and not lead and term != "test" for term, lead in clause.leads.items()
    )


def _is_predicated(clause: Clause, chosen: set[str]) -> bool:
    """`The API is public`, and not `The public API is slow`, which is about another API."""
    (term,) = chosen
    order = list(clause.leads)
    following = order[order.index(term) + 1 :]
    modifies = bool(following) and clause.leads[following[0]] == clause.leads[term]
    is_subject = not clause.leads[term] and any(clause.leads[t] in (IS, USE) for t in following)
    return clause.leads[term] != "for" and not (is_subject and (modifies or term == order[0]))


def _exclude_each_other(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) > 3 and long.removesuffix(short) in ("un", "in", "im", "non", "dis"):
        return True
    return _ALTERNATIVES.get(one, -1) == _ALTERNATIVES.get(other)


def _is_amount(clause: Clause, numbers: set[str]) -> bool:
    """Whether numbers measure something, where `bug 412` only names it."""
    order = list(clause.leads)
    for before, term in zip(["", *order], order, strict=False):
        named = before in _NUMBERED and clause.leads[before] == clause.leads[term]
        if term in numbers and (named or (clause.leads[term] == "for" and term.isdigit())):
            return False
    return not clause.denied or not all(map(str.isdigit, numbers))


def _units(numbers: set[str]) -> set[str]:
    return {number[-1] for number in numbers if number[-1].isalpha()}


def _value_lead(clause: Clause, value: set[str]) -> str:
    """What introduces a value, if its terms stand together and leave a subject over."""
    leads = {clause.leads[term] for term in value}
    has_subject = any(lead not in leads for lead in clause.leads.values())
    if len(leads) != 1 or len(value) > 3 or not has_subject:
        return ""
    return leads.pop() if not leads & {"for", "from"} else ""


def _is_name(clause: Clause, value: set[str]) -> bool:
    return any(not (word := clause.written[term]).islower() or not word.isalpha() for term in value)


_DOING = among("add implement create build write make introduce configure up done finish try new")
_ACTIVITIES = among("test doc review refactor investigate benchmark deploy")


def resembles(a: str, b: str) -> float:
    """From 0 to 1, how surely two texts describe the same work or approach. See `RESEMBLES`."""
    (ours, we_undo), (theirs, they_undo) = _work(a), _work(b)
    if not (shared := len(ours & theirs)):
        return float(folded(a) == folded(b))
    fewer, more = sorted((len(ours), len(theirs)))
    # One text may add detail to the other, but where each has terms of its own they part ways.
    score: float = (shared / fewer) ** 2 * (shared / more) ** 0.45
    differs = we_undo != they_undo or ours & _ACTIVITIES != theirs & _ACTIVITIES
    return score / 2 if differs else score


@lru_cache(maxsize=4096)
def _work(text: str) -> tuple[frozenset[str], bool]:
    said = [clause for clause in clauses(text) if not clause.instead]
    every = frozenset(term for clause in said for term in clause.leads)
    return every - _DOING or every, bool(said) and said[0].denied


_OPEN_ENDED = among("what which who whom where when why how")
_CIRCUMSTANCES = among("where when")
_AMOUNTS = among("many much long often")
_ASKING = _OPEN_ENDED | _AMOUNTS | among("whether or can require best")
_UNDECIDED = among("whether which tbd undecided unclear unknown maybe perhaps investigate")
_EXPLAINS = among("because since due cause so reason")


def answers(question: str, statement: str) -> bool:
    """Whether the statement covers what is asked (see `ANSWERS`) and says what is wanted."""
    asking, said = [term for term, _ in terms(question)], {term for term, _ in terms(statement)}
    asked = {term for clause in clauses(question) for term in clause.leads} - _ASKING
    if not asked or statement.rstrip().endswith("?") or not _UNDECIDED.isdisjoint(said):
        return False
    if "or" in asking:  # The answer need name only one of the options.
        at = asking.index("or")
        options = asked.intersection(asking[max(0, at - 2) : at + 4])
        return asked - said < options and len(asked & said) > 1
    if len(asked & said) < len(asked) * ANSWERS:
        return False
    if "why" in asking:
        return not _EXPLAINS.isdisjoint(said)
    return any(_supplies(clause, asking, asked) for clause in clauses(statement))


def _supplies(clause: Clause, asking: list[str], asked: set[str]) -> bool:
    """Whether what a clause adds to the question is the kind of thing that was asked for."""
    news = clause.leads.keys() - asked
    if "how" in asking and not _AMOUNTS.isdisjoint(asking):
        return any(is_quantity(term) or term in _ALTERNATIVES for term in news)
    if _OPEN_ENDED.isdisjoint(asking[:3]):
        return len(news) <= len(asked)
    leads = {clause.leads[term] for term in news}
    describes = leads <= {IS} or not _ADDITIVE.isdisjoint(news)
    specific = len(asked) > 1 or not _CIRCUMSTANCES.isdisjoint(asking)
    return USE in leads or (specific and (_is_name(clause, news) or not describes))
