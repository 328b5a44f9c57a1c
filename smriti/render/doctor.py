"""A diagnosis as text and JSON."""

from smriti import __version__
from smriti.actions.doctor import CAPABILITIES, Diagnosis
from smriti.model.codec import encode
from smriti.model.issues import HealthCheck
from smriti.model.text import one_line
from smriti.render.reply import Reply, joined


def diagnosis(found: Diagnosis) -> Reply:
    text = joined(
        f"# Smriti {__version__}: {'ok' if found.ok else 'not ok'}",
        map(_line, found.checks),
        found.digest and f"Digest: {found.digest}",
    )
    data = {
        "ok": found.ok,
        "version": __version__,
        "checks": encode(found.checks),
        "capabilities": list(CAPABILITIES),
    }
    return Reply(text, data | ({"digest": found.digest} if found.digest else {}), int(not found.ok))


def _line(check: HealthCheck) -> str:
    passed = "note" if check.fix else "ok"
    verdict = passed if check.ok else "FAIL"
    return one_line(f"- {verdict} {check.name}: {check.message} {check.fix}")
