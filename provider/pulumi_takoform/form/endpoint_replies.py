"""What a reply to an HttpEndpoint means. docs/reference/resources.md has these rules as a table."""

import re
from collections.abc import Collection

from pulumi_takoform.evidence.excerpts import start_of, words_of
from pulumi_takoform.evidence.headers import location, sign_of_a_cache
from pulumi_takoform.evidence.json_reply import JsonReply, read_json
from pulumi_takoform.evidence.reply import Hide, Reply
from pulumi_takoform.evidence.searches import CrashSearch, TextSearch
from pulumi_takoform.form import worker_replies
from pulumi_takoform.form.worker_replies import failed_with_words
from pulumi_takoform.protocol import Outcome, Verdict, failed
from pulumi_takoform.text import quote

_LONGEST_TEXT_SHOWN = 200
_HTML_DOCUMENT = re.compile(r"\s*+(?:(?><\?xml[^>]*>|<!--.*?-->)\s*+)*+<(?:!doctype\s+html|html)\b", re.I | re.DOTALL)
_NO_LOGIN = " Give the endpoint the token or headers that the service wants."
_REMEDIES = {
    401: _NO_LOGIN,
    403: _NO_LOGIN,
    404: " Is the endpoint's url right?",
    405: " Is the endpoint's method right? It is POST by default.",
}


class EndpointJudge:
    """Judges one reply, once it has been read into `reply`."""

    __slots__ = "_accept_statuses", "_expect", "reply"

    def __init__(self, expect: str | None, accept_statuses: Collection[int], hide: Hide) -> None:
        self._accept_statuses = accept_statuses
        self._expect = expect
        self.reply = Reply(hide, CrashSearch() if expect is None else TextSearch(expect))

    def verdict(self) -> Verdict:
        reply = self.reply
        if not (200 <= reply.status < 300 or reply.status in self._accept_statuses):
            return self._judge_status()
        if sign := sign_of_a_cache(reply):
            return failed(
                f"HTTP {reply.status}, but from a cache ({sign}), so the job did not run. Use POST, or have the route "
                "answer with Cache-Control: no-store."
            )
        said = read_json(reply)
        return (
            (worker_replies.stated_failure(said) if said else None)
            or worker_replies.judge_header(reply)
            or self._failure(said)
            or Verdict(Outcome.ACCEPTED, self._summary(said))
        )

    def _judge_status(self) -> Verdict:
        status = self.reply.status
        if 300 <= status < 400:
            return failed(
                f"HTTP {status}, a redirect to {location(self.reply)}. Redirects are never followed: set the "
                f"endpoint's url to the address that answers. If this is how the job says that it is done, set "
                f"accept_statuses=[{status}]."
            )
        return failed_with_words(f"HTTP {status}.{_REMEDIES.get(status, '')}", self.reply)

    def _failure(self, said: JsonReply | None) -> Verdict | None:
        """Judge a reply that does not say how the work went."""
        reply = self.reply
        if self._expect is not None:
            if reply.found:
                return None
            problem = f"does not contain {quote(start_of(self._expect, 150, reply.hide))}."
        elif said:
            return worker_replies.counted_failure(said)
        elif crash := reply.found:
            problem = f"has {crash} in it."
        elif reply.media_type.endswith(("/json", "+json")) and reply.text.strip():
            problem = "is declared as JSON, and does not parse."
        elif reply.status < 300 and _HTML_DOCUMENT.match(reply.text):  # A framework puts a page in each redirect.
            problem = (
                "is a whole HTML page. Is it a login or catch-all page? If it is the job's own, give the endpoint "
                "some text of it to expect."
            )
        else:
            return None
        return failed_with_words(f"HTTP {reply.status}, but the reply {problem}", reply)

    def _summary(self, said: JsonReply | None) -> str:
        """Say what an accepted reply had."""
        reply = self.reply
        if reply.status >= 300:  # Its page has the whole address in it.
            return f"The reply was a redirect to {location(reply)}."
        if said and (figures := said.figures):
            return f"The reply had {figures}."
        is_structure = said and reply.text.lstrip()[0] in "[{"
        if not is_structure and len(reply.text) <= _LONGEST_TEXT_SHOWN and (words := words_of(reply)):
            return f"The reply was: {words}"
        return f"The reply had {reply.size:,} bytes."
