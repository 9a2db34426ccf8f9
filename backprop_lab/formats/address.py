"""Where a link leads, on each kind of host."""

import os
from pathlib import Path
from urllib.parse import quote

APP = "app.ipynb"
CLASS_TOKEN = "BACKPROP_LAB_CLASS_TOKEN"  # the variable in which `serve` gives it


def on_binder() -> bool:
    return "BINDER_LAUNCH_HOST" in os.environ


def address(query: str, page: str | None = None) -> str:
    """A link that works for someone else. `page` is the app's own address, without its query."""
    if on_binder():  # this server is private and short-lived, so the link launches another
        host, request = os.environ["BINDER_LAUNCH_HOST"], os.environ.get("BINDER_REQUEST", "")
        path = quote(f"voila/render/notebooks/app.ipynb?{query}", safe="")
        return f"{host.rstrip('/')}/{request}?urlpath={path}"
    if page is None and "JUPYTERHUB_SERVICE_PREFIX" in os.environ:
        return f"{app_on_the_hub()}?{query}"
    if page is None:
        page = os.environ.get("BACKPROP_LAB_PAGE", "http://127.0.0.1:8866/")
    own_server = os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
    if own_server and own_server in page and "/voila/render/" in page:
        hub = page.split(own_server)[0] + os.environ.get("JUPYTERHUB_BASE_URL", "/")
        notebook = page.split("/voila/render/")[-1]
        return f"{hub}hub/user-redirect/voila/render/{notebook}?{query}"
    return f"{page}?{query}"


def app_on_the_hub() -> str:
    """For a notebook's kernel. It is only a path, unless the hub knows its public address."""
    home = Path(os.environ.get("JUPYTERHUB_ROOT_DIR") or Path.home()).expanduser().resolve()
    nearest_first = [Path.cwd() / APP, *home.glob(f"*/{APP}"), *home.glob(f"*/*/{APP}"), home / APP]
    for app in nearest_first:
        if app.exists() and app.is_relative_to(home):
            hub = f"{os.environ.get('JUPYTERHUB_BASE_URL', '/')}hub/"
            hub = os.environ.get("JUPYTERHUB_PUBLIC_HUB_URL") or hub
            return f"{hub}user-redirect/voila/render/{quote(app.relative_to(home).as_posix())}"
    raise ValueError(f"On a hub, a link opens {APP}, which comes with the lessons. There is none.")


def address_for_a_class(query: str, page: str | None) -> str:
    """On `serve` it has the class's token, which is no one's login, and which all of them hold."""
    token = os.environ.get(CLASS_TOKEN)
    return address(f"token={quote(token)}&{query}" if token else query, page)
