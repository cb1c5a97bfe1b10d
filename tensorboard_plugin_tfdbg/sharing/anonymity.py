"""Replaces host names and home folders in text, the same way wherever they appear."""

from __future__ import annotations

import functools
import hashlib
import os
import re
import socket
from collections.abc import Container, Iterable

_SEPARATOR = r"[\\/]+"  # Source text doubles a backslash.
_NAME = r"""[^\\/\s"'`<>|*?:;,(){}\[\]]+"""
_HOMES = r"(?:home\d*|homes|Users|Documents and Settings)"
_ROOT = r"(?<![\w./\\~-])(?!(?<=:)//)(?:file://)?(?:[A-Za-z]:)?"
_ABOVE = rf"{_ROOT}(?:{_SEPARATOR}{_NAME}){{0,8}}?{_SEPARATOR}"
# A user's name may hold spaces, which only a whole path shows.
_HOME_OF_PATH = re.compile(rf"(.*?(?:^|[\\/]){_HOMES}[\\/]([^\\/]+))[\\/]", re.IGNORECASE | re.DOTALL)
# Wherever a site keeps its homes, a user's own Python shows one.
_HOME_OF_PYTHON = re.compile(r"(/.+/([^/]+))/\.(?:local|conda|pyenv|virtualenvs)/", re.DOTALL)
_ANY_HOME = rf"{_ABOVE}{_HOMES}{_SEPARATOR}{_NAME}|{_ROOT}/root(?![\w.-])"
_PATH = re.compile(rf"""(?:{_ROOT}[\\/]|~)[^\s"'<>]+""")
# These tell nothing about a machine, and the paths of libraries and the names of devices are recognised by them.
_COMMON_NAMES = frozenset(
    {"", "localhost", "tensorflow", "keras", "python", "lib", "src", "root", "user", "host"}
    | {"job", "chief", "worker", "ps", "replica", "task", "device", "cpu", "gpu", "tpu"}
)
_SMALL_NUMBER = re.compile(r"\d{1,4}")  # As an address begins.
_TEXTS_KEPT = 1 << 16


class Anonymizer:
    def __init__(self, hosts: Iterable[str], paths: Iterable[str], op_types: Container[str] = ()) -> None:
        """Learns from the hosts and source files of some runs. This machine's own host and home count too."""
        self._op_types = op_types  # A host may be called max.
        self._aliases: dict[str, str] = {}
        for number, host in enumerate(dict.fromkeys([*filter(None, hosts), socket.gethostname()]), 1):
            for name in (host, host.partition(".")[0]):
                self._aliases.setdefault(name.lower(), f"host-{number}")
        names = (name for name in self._aliases if name not in _COMMON_NAMES and not _SMALL_NUMBER.fullmatch(name))
        self._hosts = _whole_words(map(re.escape, names))

        matches = (_HOME_OF_PATH.match(path) or _HOME_OF_PYTHON.match(path) for path in paths)
        found = [match.group(1, 2) for match in matches if match]
        own = os.path.expanduser("~").rstrip("\\/")
        users = list(dict.fromkeys(user for _, user in found))
        # Two people's files must not get one name.
        self._homes = {_portable(home): f"~user{users.index(user) + 1}" for home, user in found if user != users[0]}
        homes = {home for home, _ in found} | ({own, os.path.realpath(own)} if len(own) > 1 else set())
        spellings = (_SEPARATOR.join(map(re.escape, _portable(home).split("/"))) for home in homes)
        self._known_home = re.compile(rf"(?i)(?<![\w.~-])(?:{_longest_first(spellings)})(?![\w-])")
        self._users = _whole_words(
            re.escape(user) for user in (*users, os.path.basename(own)) if user.lower() not in _COMMON_NAMES
        )
        self._key = os.urandom(16)
        self.text = functools.lru_cache(maxsize=_TEXTS_KEPT)(self._text)

    def host(self, name: str) -> str:
        return name and self._aliases.get(name.lower(), "host")

    def digest(self, digest: str) -> str:
        """A digest of host names would confirm a guess at them. This one cannot."""
        return hashlib.blake2s(digest.encode(), digest_size=8, key=self._key).hexdigest()

    def _text(self, text: str) -> str:
        if "/" in text or "\\" in text:
            text = self._known_home.sub(lambda home: self._homes.get(_portable(home[0]), "~"), text)
            text = re.sub(_ANY_HOME, "~", text)
            # Outside a path, a user's name may as well be that of a variable.
            text = _PATH.sub(lambda path: self._users.sub("user", path[0]), text)
        return self._hosts.sub(lambda host: host[0] if host[0] in self._op_types else self.host(host[0]), text)


def _portable(path: str) -> str:
    return re.sub(_SEPARATOR, "/", path).lower()


def _longest_first(patterns: Iterable[str]) -> str:
    return "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"


def _whole_words(patterns: Iterable[str]) -> re.Pattern[str]:
    """In source text, a word may follow the escape for a line break."""
    return re.compile(rf"(?:(?<![a-z0-9])|(?<=\\[nt]))(?:{_longest_first(patterns)})(?![a-z0-9])", re.IGNORECASE)
