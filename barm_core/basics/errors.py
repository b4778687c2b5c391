"""Errors that a user can act on. The command shell prints each as one line."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

# A password may hold any sign, so all up to the last @ goes. A URL that was taken for a path has lost a slash.
_IN_AUTHORITY = re.compile(r"(\w:/{1,2}[^\s:/]{0,256}:).*@")
_IN_OPTIONS = re.compile(
    r"""((?:password|passwd|pwd|secret|token)\s*=\s*)(?:'(?:\\.|[^'])*'|"[^"]*"|\{[^}]*\}|[^&\s]*)""", re.IGNORECASE
)


def without_passwords(text: str) -> str:
    """The text, with stars for the password of any URL or connection string in it."""
    return _IN_AUTHORITY.sub(r"\1***@", _IN_OPTIONS.sub(r"\1***", text))


class BarmError(Exception):
    """Bad input or options. The message gives the cause and the remedy, and never a URL's password."""

    def __init__(self, message: str = "") -> None:
        super().__init__(without_passwords(str(message)))


class PluginError(BarmError):
    """A plugin is missing, failed or broke its contract. The message names it."""


class ContractError(BarmError):
    """A matrix is not what its contract says."""


def unknown(what: str, name: str, known: Iterable[str]) -> BarmError:
    """The error for a mistyped name, with the nearest right one."""
    known = list(known)
    nearest = get_close_matches(name, known, n=1)
    remedy = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(map(repr, known[:20]))}"
    return BarmError(f"there is no {what} {name!r}; {remedy if known else 'there are none'}")


def plugin_name(plugin: object) -> str:
    """A plugin is given by its name or, in Python, as an unpackaged object."""
    return plugin if isinstance(plugin, str) else getattr(plugin, "__name__", type(plugin).__name__)


@contextmanager
def blame(kind: str, plugin: object) -> Iterator[None]:
    """Put a plugin's name on whatever goes wrong inside it."""
    name, own = plugin_name(plugin), not isinstance(plugin, str) and "mend it or pass another"
    try:
        yield
    except ContractError as error:
        remedy = own or "report it to its author"
        raise PluginError(f"the {kind} {name!r} broke its contract: {error}; {remedy}") from error
    except (BarmError, MemoryError, OSError):
        raise
    except Exception as error:
        remedy = own or "reinstall it or choose another"
        raise PluginError(f"the {kind} {name!r} failed with {type(error).__name__}: {error}; {remedy}") from error
