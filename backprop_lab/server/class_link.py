"""The token and the port of a class's link, kept so that the link outlasts a restart."""

import hashlib
import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir, secure_write


def link_file() -> Path:
    return Path(jupyter_data_dir(), "backprop-lab", "class-link.json")


@dataclass
class ClassLink:
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    port: int | None = None  # the one that was picked for a teacher who named none


def kept_link() -> ClassLink:
    """The link of the last class, or a new one if there has been none."""
    file = link_file()
    try:
        kept = json.loads(file.read_bytes())
    except FileNotFoundError:
        return ClassLink()
    except ValueError:
        kept = None
    match kept:
        # An empty token would let in anyone.
        case {"token": str(token), "port": int() | None as port} if token:
            return ClassLink(token, port)
    raise ValueError(f"{file} is damaged. Make another link with --new-link.")


def keep_link(link: ClassLink) -> None:
    file = link_file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with secure_write(str(file)) as stream:
            json.dump(asdict(link), stream)
    except (OSError, RuntimeError) as error:  # the second, where a disk has no private files
        raise ValueError(
            f"Cannot keep the class's link in {file}: {error}. "
            "Name a --token and a --port, and nothing needs to be kept."
        ) from error


def cookie_secret(token: str) -> bytes:
    """Made from the token, so that a browser stays logged in exactly as long as its link works."""
    return hashlib.sha256(f"backprop-lab cookies {token}".encode()).digest()
