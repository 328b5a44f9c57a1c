"""What a statement is for and against, for comparing an idea with a longer account of the past."""

from functools import lru_cache

from smriti.model.clauses import USE, Clause, clauses
from smriti.model.values import NamedTuple
from smriti.model.words import among
from smriti.search.english import STOP_WORDS

Terms = frozenset[str]

_IDLE = among(" ".join(STOP_WORDS)) | among(
    "add build enable implement introduce let lets make move new running start try tried want"
)
_EVERYDAY = among(
    "api app bug change check code commit data error fail file fix function issue line method"
    " project read test update work write"
)
"""So common in code work that sharing them is no sign that two statements are related."""


class Stance(NamedTuple):
    favours: Terms
    rules_out: Terms
    lead: Terms
    """The first run of terms, which is what the statement is chiefly about."""
    choice: Terms
    """`Redis`, in `use Redis for the cache` and in `move the cache to Redis`."""
    names: Terms
    """Terms that are written as the names of products are."""

    @property
    def about(self) -> Terms:
        return self.favours | self.rules_out

    def proposes(self, approach: "Stance") -> bool:
        """Whether this is that approach again, and not just other work in the same place."""
        shared = self.favours & approach.about
        if not overlap(self.favours, approach.about) or self.rules_out & approach.lead:
            return False
        if self.choice and self.choice.isdisjoint(approach.about):
            return False
        ours, theirs = ({term for term in one.about if term.isdigit()} for one in (self, approach))
        if ours and theirs and ours.isdisjoint(theirs) and approach.names & self.about:
            return False  # React 18 is not React 19.
        contained = len(shared) >= 0.75 * len(self.favours)
        same_lead = self.lead & approach.about and approach.lead & self.favours
        other_name = self.names - approach.about and approach.names - self.about
        return bool(specific(shared) and (contained or (same_lead and not other_name)))

    def may_clash(self, decided: "Stance") -> bool:
        """Looser than `statements.relate`, for someone who has asked and so can bear an alarm."""
        subject = self.favours - self.choice
        rivals = self.choice and self.choice.isdisjoint(decided.about) and decided.names - subject
        same_subject = subject <= decided.favours and (decided.choice or subject & decided.lead)
        passed_over = (
            self.choice and decided.choice and self.choice <= decided.names - decided.choice
        )
        return decided._forbids(self) or bool(
            same_subject and (passed_over or (rivals and subject))
        )

    def _forbids(self, idea: "Stance") -> bool:
        banned, setting = self.rules_out & idea.favours, self.favours - self.choice
        if not specific(banned) or len(banned) * 2 < len(self.rules_out):
            return False
        if idea.choice and idea.choice.isdisjoint(self.rules_out) and banned != self.rules_out:
            return False  # Ruling out Postgres for the queue leaves Redis for the queue open.
        if (self.names & self.rules_out) - idea.about:
            return False  # A ban on JWTs in localStorage is none on the theme there.
        return bool(not setting or setting & idea.favours or idea.favours <= self.rules_out)


def overlap(one: Terms, other: Terms) -> bool:
    """One says most of what the other says, and they share more than a word by chance."""
    shared, fewer = len(one & other), min(len(one), len(other))
    return shared == fewer == 1 or (shared >= 2 and shared / fewer >= 0.6)


def specific(terms: Terms) -> Terms:
    return terms - _EVERYDAY


@lru_cache(maxsize=256)
def stance_of(text: str) -> Stance:
    said = clauses(text)
    affirmed = [clause for clause in said if not clause.denied]
    favours = _terms(affirmed)
    written = {term: word for clause in said for term, word in clause.written.items()}
    opening = next(iter(text.split()), "")
    names = (t for t, word in written.items() if any(map(str.isupper, word[word == opening :])))
    leads = [(term, lead) for c in said[:1] for term, lead in c.leads.items() if term not in _IDLE]
    return Stance(
        favours,
        _terms([clause for clause in said if clause.denied]) - favours,
        frozenset(term for term, lead in leads if lead == leads[0][1]),
        _terms(affirmed[:1], "to" if among(opening.lower()) & _MOVING else USE),
        frozenset(names) - _IDLE,
    )


def _terms(said: list[Clause], after: str | None = None) -> Terms:
    found = (term for c in said for term, lead in c.leads.items() if after in (None, lead))
    return frozenset(found) - _IDLE


_MOVING = among("switch move migrate change")
