"""An experiment's start as the query of an address: ?dataset=circle&hidden=4,2&eta=0.03."""

import os
from collections.abc import Mapping
from urllib.parse import parse_qsl, quote, urlencode

from ..engine import checks
from ..experiment.fitting import settings_for, usual_settings
from ..experiment.plan import Plan, Source, checked_source
from ..experiment.scenes import source_and_settings
from ..experiment.settings import SETTINGS, Settings

LONGEST = 1800  # characters; longer addresses get cut by mail programs
ALWAYS = {"hidden", "eta", "alpha", "seed"}
# Added by servers and trackers. The token is a secret, and must not show even in a message.
NOT_OURS = ("token", "theme", "template", "_xsrf", "redirects", "voila-", "utm_", "fbclid", "gclid")


def to_query(plan: Plan, view: Mapping[str, str]) -> str:
    """Built from the settings alone: the page's own address may hold a login token."""
    source, settings = plan.source, plan.settings
    if not isinstance(source, str):
        raise ValueError("Your own data do not fit in a link. Save the file and send that instead.")
    if settings.rule:
        raise ValueError("A link holds no code, so it cannot carry your own rule.")
    # Whatever is not Raizada's is spelt out, so that the link outlasts changes to the catalogue.
    wanted = (
        ALWAYS | settings.differences(Settings()) | settings.differences(usual_settings(source))
    )
    texts = {name: settings.text(name) for name in SETTINGS if name in wanted}
    query = urlencode({"dataset": source, **texts, **view}, safe=",")
    if len(query) > LONGEST:
        raise ValueError("These weights do not fit in a link. Save the file and send that instead.")
    return query


def read_query(query: str) -> dict[str, str]:
    ours = "&".join(part for part in query.lstrip("?").split("&") if not part.startswith(NOT_OURS))
    if len(ours) > LONGEST:
        raise ValueError(f"It has {len(ours):,} characters, and a link may have {LONGEST:,}.")
    return dict(parse_qsl(ours, keep_blank_values=True))


def plan_from(query: Mapping[str, str]) -> tuple[Plan, list[str]]:
    """As much of the query as makes sense, and a complaint about each part that does not."""
    texts, complaints = dict(query), []
    source: Source = "xor"
    given: dict[str, object] = {}
    scene, dataset = texts.pop("scene", None), texts.pop("dataset", None)
    try:
        if scene is not None:
            source, given = source_and_settings(scene)
        if dataset is not None:
            source = checked_source(dataset)
    except ValueError as error:
        complaints.append(str(error))
    for name, text in texts.items():
        try:
            checks.names([name], "setting", SETTINGS)
            given[name] = SETTINGS[name].check(SETTINGS[name].read(text))
        except (ValueError, RecursionError) as error:
            complaints.append(f"{name[:40]}: {error}")
    try:
        return Plan.of(source, settings_for(source, given)), complaints
    except ValueError as error:  # each is fine alone, but they do not go together
        return Plan.of(source, usual_settings(source)), [*complaints, str(error)]


def on_binder() -> bool:
    return "BINDER_LAUNCH_HOST" in os.environ


def address(query: str, page: str | None = None) -> str:
    """A link that works for someone else. `page` is the app's own address, without its query."""
    if on_binder():  # this server is private and short-lived, so the link launches another
        host, request = os.environ["BINDER_LAUNCH_HOST"], os.environ.get("BINDER_REQUEST", "")
        path = quote(f"voila/render/notebooks/app.ipynb?{query}", safe="")
        return f"{host.rstrip('/')}/{request}?urlpath={path}"
    if page is None:
        page = os.environ.get("BACKPROP_LAB_PAGE", "http://127.0.0.1:8866/")
    own_server = os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
    if own_server and own_server in page and "/voila/render/" in page:
        hub = page.split(own_server)[0] + os.environ.get("JUPYTERHUB_BASE_URL", "/")
        notebook = page.split("/voila/render/")[-1]
        return f"{hub}hub/user-redirect/voila/render/{notebook}?{query}"
    return f"{page}?{query}"
