"""Reads a plain command line without click. Whatever it is not sure of, it leaves to click."""

from typing import Any

from smriti.cli.declare import Between, Command, Group, Parameter


class NotPlain(Exception):
    """The line asks for help, has a mistake, or is spelled in some unusual way."""


def read(group: Group, words: list[str]) -> tuple[Command, dict[str, Any]]:
    """The command that a line names and its values, exactly as click would give them."""
    found = group.get(words[0]) if words else None
    if isinstance(found, Group):
        return read(found, words[1:])
    if found is None:
        raise NotPlain
    given = _given(found, words[1:])
    values = {p.name: _value(p, given.get(p.name)) for p in found.parameters}
    return found, {
        p.name: values[p.name] for p in found.parameters if p.settings.get("expose_value", True)
    }


def _given(command: Command, words: list[str]) -> dict[str, list[Any]]:
    options = {flag: p for p in command.parameters for pair in p.flags for flag in pair.split("/")}
    arguments = [parameter for parameter in command.parameters if not parameter.flags]
    given: dict[str, list[Any]] = {}
    waiting = words[::-1]
    while waiting:
        word = waiting.pop()
        if word in options:
            parameter, value = options[word], _option_value(options[word], word, waiting)
        elif arguments and not _is_flag(word):
            many = arguments[0].settings.get("nargs") == -1
            if many and arguments[1:]:
                raise NotPlain
            parameter, value = arguments[0] if many else arguments.pop(0), word
        else:
            raise NotPlain
        given.setdefault(parameter.name, []).append(value)
    return given


def _option_value(option: Parameter, flag: str, waiting: list[str]) -> object:
    if option.settings.get("is_flag") or "/" in option.flags[0]:
        return not option.flags[0].endswith(f"/{flag}")
    if waiting and not _is_flag(waiting[-1]):
        return waiting.pop()
    if "flag_value" in option.settings:
        return option.settings["flag_value"]
    raise NotPlain


def _value(parameter: Parameter, given: list[Any] | None) -> object:
    settings = parameter.settings
    many = settings.get("multiple") or settings.get("nargs") == -1
    if given:
        number = type(default) if type(default := settings.get("default")) in (int, float) else None
        values = tuple(_converted(settings.get("type", number), one) for one in given)
        return values if many else values[-1]
    if settings.get("required", not (parameter.flags or many or "default" in settings)):
        raise NotPlain
    switch = settings.get("is_flag") or any("/" in flag for flag in parameter.flags)
    return settings.get("default", () if many else False if switch else None)


def _converted(kind: object, word: Any) -> object:
    try:
        if isinstance(kind, Between) and kind.low <= int(word) <= kind.high:
            return int(word)
        if kind is int or kind is float:
            return kind(word)
    except ValueError:
        raise NotPlain from None
    if kind is None or (type(kind) is tuple and word in kind):
        return word
    raise NotPlain


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"
