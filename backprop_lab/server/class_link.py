"""Saves the token and the port of a class's link, so that the link works after a restart."""

import hashlib
import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir, secure_write


@dataclass
class ClassLink:
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    port: int | None = None  # The server picks this port if the teacher names none.


def link_file() -> Path:
    return Path(jupyter_data_dir(), "backprop-lab", "class-link.json")


def load_link() -> ClassLink:
    """Returns the saved link, or a new link if none has been saved."""
    file = link_file()
    try:
        saved = json.loads(file.read_bytes())
    except FileNotFoundError:
        return ClassLink()
    except ValueError:
        saved = None
    match saved:
        # An empty token would let in anyone.
        case {"token": str(token), "port": int() | None as port} if token:
            return ClassLink(token, port)
    raise ValueError(f"{file} is damaged. Make another link with --new-link.")


def save_link(link: ClassLink) -> None:
    file = link_file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with secure_write(str(file)) as stream:
            json.dump(asdict(link), stream)
    # secure_write raises RuntimeError on a disk that cannot make a file private.
    except (OSError, RuntimeError) as error:
        raise ValueError(
            f"Cannot keep the class's link in {file}: {error}. "
            "Name a --token and a --port, and nothing needs to be kept."
        ) from error


def cookie_secret(token: str) -> bytes:
    """Derives the secret from the token, so that a login lasts exactly as long as its link."""
    return hashlib.sha256(f"backprop-lab cookies {token}".encode()).digest()
