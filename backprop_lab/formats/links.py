"""This module writes and reads links, such as ?dataset=circle&hidden=4,2&eta=0.03.

The query (the text after "?") holds a worksheet, called a `Sheet`, or a scene, which is an
experiment at one moment. scene_json.py turns either into named parts. `address` adds the rest of
the link, which depends on the host: this computer, a JupyterHub, or the Binder service.
"""

import base64
import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from ..engine import validation
from ..experiment.course import Course, Scene, Sheet, standard_sheet
from ..experiment.plan import Plan
from ..experiment.settings.declarations import SETTINGS
from ..experiment.settings.parsing import write_value
from .course_file import read_course, scenes_by_name
from .json_file import DAMAGE_ERRORS, compact_json
from .scene_json import (
    BLANK,
    check_scene,
    scene_from_parts,
    scene_to_parts,
    sheet_from_parts,
    sheet_to_parts,
)

LONGEST_QUERY = 1800  # characters; mail programs cut longer addresses
# Servers and trackers add these parameters. The token is a secret, and must not show even in a
# message.
NOT_OURS = ("token", "theme", "template", "_xsrf", "redirects", "voila-", "utm_", "fbclid", "gclid")
APP = "app.ipynb"  # Voilà shows this notebook as the app
CLASS_TOKEN_VARIABLE = "BACKPROP_LAB_CLASS_TOKEN"  # `backprop-lab serve` sets this variable


def scene_query(scene: Scene, base: Scene = BLANK, **more: str) -> str:
    """Write a scene as its differences from `base`, a scene that the app knows by name.

    The page's own query is never copied, since it may hold a login token.
    """
    parts = scene_to_parts(replace(scene, name=base.name, group=base.group), base)
    named = {"scene": base.name} if base.name else {}
    return _query({**named, **parts, **more}, scene.plan)


def sheet_query(sheet: Sheet, mode: str) -> str:
    return _query({"worksheet": mode, **sheet_to_parts(sheet)}, sheet.plan)


def _query(parts: Mapping[str, object], plan: Plan | None) -> str:
    """Write the parts as a query. `plan` holds the run's settings, which know how to be written."""

    def text(name: str, value: object) -> str:
        if plan and name in SETTINGS:
            return plan.settings.text(name)
        if name == "data":  # zlib's checksum also reveals a link that has been cut short
            compressed = zlib.compress(compact_json(value).encode())
            return base64.urlsafe_b64encode(compressed).decode().rstrip("=")
        if name in ("ask", "studies") and isinstance(value, tuple):  # lists of plain names
            return ",".join(value)
        if isinstance(value, tuple | list | dict):
            return compact_json(value)
        return value if isinstance(value, str) else write_value(value)

    texts = {name: text(name, value) for name, value in parts.items()}
    query = urlencode(texts, safe=",")
    if len(query) > LONGEST_QUERY:
        largest = max(texts, key=lambda name: len(texts[name]))
        what = {"data": "Your own data", "weights": "These weights"}.get(largest, "These details")
        raise ValueError(f"{what} do not fit in a link. Save the file and send that instead.")
    return query


def read_query(query: str) -> dict[str, str]:
    ours = "&".join(part for part in query.lstrip("?").split("&") if not part.startswith(NOT_OURS))
    if len(ours) > LONGEST_QUERY:
        raise ValueError(f"It has {len(ours):,} characters, and a link may have {LONGEST_QUERY:,}.")
    return dict(parse_qsl(ours, keep_blank_values=True))


def _parts(query: Mapping[str, str]) -> dict[str, object]:
    parts: dict[str, object] = dict(query)
    if "data" in query:
        try:
            compressed = base64.urlsafe_b64decode(query["data"] + "==")  # restore the padding
            parts["data"] = json.loads(zlib.decompress(compressed))
        except (zlib.error, *DAMAGE_ERRORS):
            raise ValueError("Its data are damaged. The link may have been cut short.") from None
    return parts


def scene_from_query(query: Mapping[str, str], hosted: Course) -> tuple[Scene, list[str]]:
    """Read as much of the query as makes sense, and return a complaint about each faulty part."""
    base, complaints = BLANK, []
    try:
        parts = _parts(query)
    except ValueError as error:
        return BLANK, [str(error)]
    if "scene" in parts:
        known = scenes_by_name(hosted)
        try:
            base = known[validation.choice(parts.pop("scene"), "scene", known)]
        except ValueError as error:
            complaints.append(str(error))
    scene, part_complaints = scene_from_parts(parts, base)
    try:
        check_scene(scene)
    except ValueError as error:
        return Scene(scene.source), [*complaints, *part_complaints, str(error)]
    return scene, complaints + part_complaints


def sheet_from_query(query: Mapping[str, str], hosted: Course) -> Sheet:
    parts = _parts(query)
    del parts["worksheet"]
    sheet = sheet_from_parts(parts)
    if sheet.plan is None:  # the link gives only a name, which may be that of a hosted sheet
        return hosted.sheet_named(sheet.name) or sheet
    return sheet


def _query_of(address: str) -> str:
    # Binder nests our address in its own, as the parameter "urlpath".
    inner = dict(parse_qsl(urlsplit(address).query)).get("urlpath", address)
    return inner.rpartition("?")[2]


def is_sheet_link(text: str) -> bool:
    return "worksheet=" in _query_of(text)


def read_sheets(source: str) -> list[Sheet]:
    """Read the worksheets of a link or of a course file."""
    if is_sheet_link(source):
        return [sheet_from_query(read_query(_query_of(source)), Course())]
    sheets = read_course(source).sheets
    if not sheets:
        raise ValueError(f"{source} has no worksheet.")
    return list(sheets)


def sheets_from_argument(text: str) -> list[Sheet]:
    """Read a worksheet's link, a course file's name ending in .json, or a standard sheet's name."""
    if is_sheet_link(text) or text.lower().endswith(".json"):
        return read_sheets(text)
    return [standard_sheet(text)]


def on_binder() -> bool:
    return "BINDER_LAUNCH_HOST" in os.environ


def address(query: str, page: str | None = None) -> str:
    """Make a link that works for someone else. `page` is the app's address, without its query."""
    if on_binder():  # this server is private and short-lived, so the link launches a new one
        host, request = os.environ["BINDER_LAUNCH_HOST"], os.environ.get("BINDER_REQUEST", "")
        path = quote(f"voila/render/notebooks/app.ipynb?{query}", safe="")
        return f"{host.rstrip('/')}/{request}?urlpath={path}"
    if page is None and "JUPYTERHUB_SERVICE_PREFIX" in os.environ:
        return f"{app_on_the_hub()}?{query}"
    if page is None:
        page = os.environ.get("BACKPROP_LAB_PAGE", "http://127.0.0.1:8866/")
    own_server = os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
    is_on_own_server = own_server and own_server in page
    if is_on_own_server and "/voila/render/" in page:
        # The hub's "user-redirect" sends each reader to their own server, instead of to this one.
        hub = page.split(own_server)[0] + os.environ.get("JUPYTERHUB_BASE_URL", "/")
        notebook = page.split("/voila/render/")[-1]
        return f"{hub}hub/user-redirect/voila/render/{notebook}?{query}"
    return f"{page}?{query}"


def app_on_the_hub() -> str:
    """Find the app's address from a notebook on JupyterHub.

    The result is only a path, unless the hub knows its public address.
    """
    home = Path(os.environ.get("JUPYTERHUB_ROOT_DIR") or Path.home()).expanduser().resolve()
    nearest_first = [Path.cwd() / APP, *home.glob(f"*/{APP}"), *home.glob(f"*/*/{APP}"), home / APP]
    for app in nearest_first:
        if app.exists() and app.is_relative_to(home):
            hub = f"{os.environ.get('JUPYTERHUB_BASE_URL', '/')}hub/"
            hub = os.environ.get("JUPYTERHUB_PUBLIC_HUB_URL") or hub
            return f"{hub}user-redirect/voila/render/{quote(app.relative_to(home).as_posix())}"
    raise ValueError(f"On a hub, a link opens {APP}, which comes with the lessons. There is none.")


def address_for_a_class(query: str, page: str | None) -> str:
    """Make a link that also holds the class's token, which is shared and is no one's login."""
    token = os.environ.get(CLASS_TOKEN_VARIABLE)
    return address(f"token={quote(token)}&{query}" if token else query, page)
