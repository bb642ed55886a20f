"""Render a template, under a policy that lets it load only the page's own files, and serve those files."""

from functools import lru_cache
from pathlib import Path

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from pulumi_takoform.cron.api import describe_stored
from pulumi_takoform.host.errors import not_found
from pulumi_takoform.host.grouping import gist
from pulumi_takoform.host.http.rights import TRIGGER_PATH
from pulumi_takoform.host.store.queries.trigger_problems import NamedTrigger
from pulumi_takoform.host.store.queries.triggers import TriggerView
from pulumi_takoform.host.web import looks, plots, words
from pulumi_takoform.text import duration, timestamp

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {path.name: path.read_bytes() for path in Path(__file__).with_name("static").iterdir()}


def address(trigger: TriggerView | NamedTrigger) -> str:
    return TRIGGER_PATH.format(space=trigger.space, name=trigger.name)


_environment = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals |= {"OUTCOMES": looks.OUTCOMES, "STRIP_WIDTH": looks.STRIP_WIDTH, "PILE_UP": plots.PILE_UP}
_environment.globals |= {"describe": lru_cache(maxsize=4096)(describe_stored)}
_environment.filters |= {
    function.__name__: function
    for function in (
        *(
            words.on_clock,
            words.offset_minutes,
            words.date,
            words.relative,
            words.length_since,
            words.counted,
            words.seconds_of,
            gist,
        ),
        *(
            looks.states,
            looks.result,
            looks.failure_look,
            looks.tally,
            looks.marks,
            looks.mark,
            address,
            duration,
            timestamp,
        ),
    )
}


def render(template: str, status: int = 200, /, **values: object) -> web.Response:
    html = _environment.get_template(template).render({"reader": None, "every": None, "path": None} | values)
    return web.Response(text=html, status=status, content_type="text/html", headers=_HEADERS)


def redirect(location: str) -> web.Response:
    return web.Response(status=303, headers={"Location": location})


async def static(request: web.Request) -> web.Response:
    name = request.match_info["file"]
    if name not in _FILES:
        raise not_found("There is no such file.")
    return web.Response(body=_FILES[name], content_type=_TYPES[Path(name).suffix], headers=_HEADERS)
