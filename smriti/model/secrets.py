"""Striking secrets from text: those with a shape of their own, and those that a name gives away.

Every string of every write passes through here, so a pattern is compiled only once a plain
substring shows that it could match. No pattern rescans text, which keeps the time linear.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache

REDACTED = "[REDACTED]"

_SHORTEST = len("pwd=x")
_LONG = 100_000
_BASE64 = "[A-Za-z0-9+/=]"
_KEY_LABEL = "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_PEM_GAP = r"""(?:[\s>"']|\\[nr])*+"""
_PEM_LINE = rf"[A-Z][\w-]{{3,9}}: [^\n\\]++|{_BASE64}{{16,}}+|{_BASE64}++(?=[\r\n]|\\n|\Z)"
_BARE = r"""((?:[^\s"'`\\&;,]|[&;,](?![\w ]{1,40}[=:])|\\(?![nrt"']))++)"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NOT_VALUES = _words(
    "true false yes no on off none null nil undefined empty unset set required optional str string"
    " bytes int bool boolean any text secretstr todo tbd n/a redacted placeholder hidden masked"
    " done ok missing invalid expired rotated unchanged same unknown hashed bcrypt argon2 argon2id"
    " scrypt pbkdf2 sha256 base64 oauth2 bearer basic include omit same-origin read write"
)
_PROSE = _words(
    "flag option argument is was and or to for in on with from as if when the"
    " token tokens auth authentication header headers scheme jwt"
)


_lately_cleaned: deque[str] = deque(maxlen=2)
"""A long text is redacted before the write lock is taken, and not searched again under it."""


def redact(text: str) -> str:
    """The text with each secret replaced by `[REDACTED]`. Doing it again changes nothing."""
    if len(text) < _LONG:
        return _struck(text) if text.strip("0123456789abcdef") else text  # Most are only ids.
    if text not in tuple(_lately_cleaned):
        _lately_cleaned.append(text := _struck(text))
    return text


def _struck(text: str) -> str:
    # Striking one secret can lay bare the edge of another.
    while len(text) >= _SHORTEST and (spans := [*_shaped(text), *_named(text)]):
        kept: list[str] = []
        position = 0
        for start, end in sorted(spans):
            if start > position or not kept:
                kept.append(text[position:start])
            position = max(position, end)
        before, text = text, REDACTED.join([*kept, text[position:]])
        if text == before:
            break
    return text


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _is_filled(value: str) -> bool:
    """Whether it is a value at all, not a placeholder or a reference to one."""
    low = value.lower()
    if not low.strip("x*.•…_-#?=>|\\ ") or low in _NOT_VALUES or value.startswith(REDACTED[:-1]):
        return False
    if value[0] in "$%":
        name = value[1:].removeprefix("env:").rstrip("%")
        return not (name.isidentifier() or name.isdigit() or name[:1] in "{(")
    return not (
        value[0] in "<{["
        or low.startswith(("your", "op://", "vault:", "arn:"))
        or low.endswith(("-here", "_here", "xxxx", "...", "…", "***"))
    )


def _is_mixed(value: str) -> bool:
    """Whether it has the digits, signs or jumbled capitals that a word lacks."""
    if value.isascii() and any(map(str.isalpha, value)):
        capitals = sum(map(str.isupper, value[1:]))
        jumbled = len(value) >= 12 and len(value) / 4 < capitals < len(value) * 0.7
        return jumbled or any(c in "0123456789!@#$%^&*+" for c in value)
    return False


def _is_random(value: str) -> bool:
    """Whether it has a stretch that no slug, path or sentence would."""
    runs = _compiled("[A-Za-z0-9+]{10,}").findall(value[:400])
    return any(len(run) >= 24 or _is_mixed(run) for run in runs) and _is_filled(value)


def _is_key(value: str) -> bool:
    """For a prefix that slugs have too, such as `sk-`."""
    digits = sum(map(str.isdigit, value[:400]))
    longest = max(map(len, value[:400].split("-")))
    unlike_words = longest >= 16 or (digits >= 5 and len(value) >= 16)
    return _is_random(value) or (unlike_words and _is_filled(value))


Shape = tuple[tuple[str, ...], str, Callable[[str], bool]]
"""The substrings that call for a pattern; the pattern, whose first group is the secret; a check."""


def _prefixed(prefixes: str, rest: str, check: Callable[[str], bool] = _is_random) -> list[Shape]:
    # The literal comes first, and the word boundary after it, so that `re` can skip to it.
    # The `n` of an escaped line break is a boundary too.
    return [
        ((prefix,), rf"({p}(?:(?<![A-Za-z0-9]{p})|(?<=\\[nrt]{p})){rest})", check)
        for prefix in prefixes.split()
        for p in [prefix.replace(".", r"\.")]
    ]


def _is_aws_secret(value: str) -> bool:
    return value not in (value.lower(), value.upper()) and _is_random(value)


_TAIL = r"[\w-]{10,}+"
_DOTTED = r"[\w-]{16,}+(?:\.[\w-]++)*+"

# Grouped under a character that each of the group's secrets has, to rule out many at once.
_SHAPES: dict[str, list[Shape]] = {
    "-": [
        (
            ("PRIVATE KEY",),
            rf"(-----BEGIN {_KEY_LABEL}(?:(?:[^-]|-(?!----))*+-----END {_KEY_LABEL}"
            rf"|(?:{_PEM_GAP}(?:{_PEM_LINE}))++))",
            bool,
        ),
        (
            ("PRIVATE KEY",),
            rf"(?m)((?:^{_BASE64}++\r?\n)++(?:-----END {_KEY_LABEL})?)",
            lambda block: block.endswith("-"),
        ),
        *_prefixed("sk-", _TAIL, _is_key),
        *_prefixed("xox", rf"[a-z](?:\.xox[a-z])?-{_TAIL}", _is_filled),
        *_prefixed("glpat- glrt- gldt- glptt- GOCSPX-", _DOTTED, _is_filled),
        *_prefixed("xapp- pypi- xai- pplx- tvly- nvapi- AGE-SECRET-KEY-", r"[\w-]{24,}+"),
        (("curl ",), r"""\s(?:-u ?|--user[ =])["']?[^\s:"']{0,80}+:([^\s"']++)""", _is_filled),
        (("mysql",), r"""mysql\w{0,8} [^\n|;&]{0,200}?(?<= )-p["']?([^\s"']++)""", _is_filled),
    ],
    "_": [
        *_prefixed("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{10,}+", _is_key),
        *_prefixed("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[\w+/=]{10,}+", _is_filled),
        *_prefixed("hf_ npm_ gsk_ r8_ ntn_ sbp_ shpat_ shpss_", "[A-Za-z0-9]{20,}+"),
        *_prefixed("dop_v1_ lin_api_ sntrys_ sntryu_ dckr_pat_ sb_secret_ lsv2_", _DOTTED),
    ],
    "A": [
        *_prefixed("AKIA ASIA", "[A-Z0-9]{16,}+", _is_filled),
        *_prefixed("AIza ATATT", r"[\w=-]{30,}+", _is_filled),
        # An AWS secret has no prefix, but travels with its id.
        (("AKIA", "ASIA"), r"(?<![\w/+.-])([A-Za-z0-9/+]{40})(?![\w/+=]|\.\w)", _is_aws_secret),
        ((":AA",), r":(?<=\d{8}:)(AA[\w-]{30,}+)", _is_filled),
    ],
    ".": [
        # Matching without the dots too takes a long run in one step.
        *_prefixed("eyJ", r"[\w-]{7,}+(?:\.[\w-]++){0,4}", lambda token: ".ey" in token
                   or token.count(".") >= 2),
        *_prefixed("ya29. SG. hvs.", _DOTTED),
        (("hooks.slack.com/",), r"hooks\.slack\.com/[a-z]++/([\w/-]{16,}+)", _is_key),
        (("/api/webhooks/",), r"/api/webhooks/\d++/([\w-]{30,}+)", _is_filled),
    ],
    "@": [
        (("://",), r"""://[^\s:/"]*+:(?!\d{1,5}[/?,])([^\s/"]+)@(?=[\w\[$<{/])""", _is_filled),
        (("://",), r"://([\w-]{20,}+)@", _is_random),
    ],
    " ": [
        (("Bearer ", "bearer "), r"earer ([\w.~+/=-]{11,}[\w=])", _is_random),
        (("Cookie: ", "cookie: "), r"""ookie: ([\w.-]{1,80}+=[^\r\n"'`\\]++)""", _is_random),
    ],
}  # fmt: skip


def _shaped(text: str) -> Iterator[tuple[int, int]]:
    for mark, shapes in _SHAPES.items():
        if mark not in text:
            continue
        for triggers, pattern, check in shapes:
            for trigger in triggers:
                if trigger in text:
                    yield from (m.span(1) for m in _compiled(pattern).finditer(text) if check(m[1]))
                    break


_STEMS = ("pass", "pwd", "secret", "token", "key", "auth", "credential")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_ASSIGNS = (  # What follows a stem, in lower case, where a value is given to it.
    r"((?:word|wd|phrase|orization|(?<=l)s)?)"
    r"(?:[_-]?\d{1,2}|_(?:prod|production|staging|dev|test|live|base|value))?"
    r"""(?P<sign>(?:\\?["'`]\]?|\*\*)?[ \t]{0,40}"""
    r"(?:=>|:=|=(?!=)|:(?![:/])(?:\*\*(?= ))?)[ \t]{0,40}| (?:is |was )?)"
    r"""(?:[fbr](?=["']))?"""
    r"""(?P<scheme>(?:\\?["'])?(?:bearer|basic|token|digest|apikey|bot) )?"""
)
_SURE_ENDINGS = (
    *("password", "passwd", "passphrase", "pwd", "secret", "authorization", "dbpass"),
    *(f"{use}key" for use in ("api", "secret", "access", "private", "signing", "encryption")),
    *(f"{use}key" for use in ("master", "account", "license", "auth", "subscription")),
    *(f"{use}token" for use in ("api", "access", "auth", "refresh", "session", "bearer", "bot")),
)


def _named(text: str) -> Iterator[tuple[int, int]]:
    low = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
    for stem in _STEMS:
        position = 0
        while (at := low.find(stem, position)) >= 0:
            position = at + len(stem)
            if not (
                found := _may_assign(low, position) and _compiled(_ASSIGNS).match(low, position)
            ):
                continue
            before = text[max(0, at - 60) : found.end(1)]
            name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
            start, end, quoted = _value_at(text, found.end(), found["scheme"] or "")
            sign = "scheme" if found["scheme"] else found["sign"].strip("\\\"'`]*")
            if _is_secret(
                name, sign, text[start : min(end, start + 400)], quoted, text[end : end + 2]
            ):
                yield start, end
                position = end
            elif not quoted:  # The value may end in the next name, but need not be read again.
                position = max(position, end - len("authorization"))


def _may_assign(low: str, position: int) -> bool:
    """Spares the pattern for the many sentences that only mention a token or a key."""
    after = low[position : position + 60].lstrip(_NAME_CHARACTERS).lstrip("\\\"'`]* \t")
    return (
        after.startswith(("=", ":", "is ", "was ")) or "--" in low[max(0, position - 40) : position]
    )


def _value_at(text: str, start: int, scheme: str) -> tuple[int, int, bool]:
    """Where the value starts and ends, and whether it is in quotes."""
    for quote in () if scheme else ('"', "'", "`", '\\"'):
        if text.startswith(quote, start):
            inside = r"[^\\\n]*+" if len(quote) > 1 else rf"(?:[^{quote}\\\n]|\\.)*+"
            found = _compiled(inside).match(text, start + len(quote))
            if found and text.startswith(quote, found.end()):
                return *found.span(), True
            start += len(quote)
            break
    found = _compiled(_BARE).match(text, start)
    value = found[1] if found else ""
    return start, start + len(value if value.endswith("...") else value.rstrip(".,;:)]}")), False


def _is_secret(name: str, sign: str, value: str, quoted: bool, after: str) -> bool:
    """Weigh how surely the name means a secret against how much the value looks like one."""
    if not _is_filled(value) or _is_place(value) or (sign == " " and not name.startswith("--")):
        return False
    plain = name.lower().replace("_", "").replace("-", "")
    if sign == "scheme":
        return _is_mixed(value) or (plain.endswith(_SURE_ENDINGS) and value.lower() not in _PROSE)
    if not quoted and _is_code(name, sign, value):
        return False
    if plain.endswith(_SURE_ENDINGS):
        return quoted or _is_mixed(value) or _is_given(sign, value, after)
    if plain.endswith("key"):
        return name.isupper() and plain != "key" and _is_random(value)
    if plain.endswith(("bypass", "compass", "oauth")) or name in ("pass", "PASS", "Pass"):
        return sign == "=" and _is_mixed(value)
    if sign == "=" and name.isupper():
        return not value.isdigit() or len(value) >= 6
    assigned = (quoted or sign in ("=", " ")) and len(value) >= 6 and " " not in value
    return _is_random(value) or (assigned and _is_mixed(value))


def _is_given(sign: str, word: str, after: str) -> bool:
    """Whether a plain word is the value itself, and not the start of a remark about it."""
    if sign == " ":
        return not word.startswith("-") and word.lower() not in _PROSE
    ends_clause = after[:1] not in (" ", "\t") or after == " #"
    return sign not in (" is ", " was ") and (sign == "=" or ends_clause or word.isdigit())


def _is_code(name: str, sign: str, value: str) -> bool:
    """Whether an unquoted value is an expression that fetches the secret."""
    if _compiled(r"[A-Za-z_][A-Za-z_.:]*+\d{0,3}[(\[<]|[A-Z]++(?:_[A-Z]++)++$").match(value):
        return True
    if name.isupper() and sign == "=":
        return False
    if not _compiled(r"[A-Za-z_]++(?:[?!]?\.[A-Za-z_]++)*+!?$").match(value) or _is_mixed(value):
        return False
    passed_on = value.lower().strip("_") == name.lower() or value in ("await", "new")
    names_another = "_" in value and any(stem in value for stem in ("token", "key", "credential"))
    return passed_on or names_another or "." in value or (sign == " = " and not value.isalpha())


def _is_place(value: str) -> bool:
    """Whether it says where the secret is kept."""
    paths = ("/", "./", "../", "~/", "http://", "https://")
    return (value.startswith(paths) or value[1:3] == ":\\") and not _is_random(value)
