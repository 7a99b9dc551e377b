"""A stand-in for Discord's Execute Webhook route on loopback, written from Discord's documentation."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

from benchmarks.harness.receiver import Answer, Listener

RESET_SECONDS = 2


def error(status, code, message):
    return Answer(status, body=json.dumps({"message": message, "code": code}).encode())


class FakeDiscord(Listener):
    def __init__(self):
        super().__init__()
        self.token, self.is_deleted, self.is_forum = "a-secret-token", False, False
        self.threads, self.locked_threads = {"77"}, set()
        self.blocked_words, self.harmful_links = [], []
        # This many requests are allowed until a test raises the number, as the passing of time would.
        self.remaining = 1000
        self.channel = []

    @property
    def url(self):
        """Return the URL as Discord's Copy Webhook URL button gives it."""
        return f"http://127.0.0.1:{self.port}/api/webhooks/1/{self.token}"

    def answer_to(self, request):
        target = urlsplit(request.target)
        route = re.fullmatch(r"/api(?:/v(\d+))?/webhooks/1/([^/]+)", target.path)
        if not re.match(r"DiscordBot \(https?://\S+, [\w.]+\)", request.headers["user-agent"]):
            return error(403, 40333, "Cloudflare is blocking your request")
        if not route or self.is_deleted:
            return error(404, 10015, "Unknown Webhook")
        if route[2] != self.token:
            return error(401, 50027, "Invalid Webhook Token")
        if not self.remaining:
            # Before version 8 the wait was in milliseconds, and a URL with no version gets version 6.
            wait = RESET_SECONDS if int(route[1] or 6) >= 8 else RESET_SECONDS * 1000
            body = {"message": "You are being rate limited.", "retry_after": wait, "global": False}
            return Answer(429, f"Retry-After: {wait}\r\n", json.dumps(body).encode())
        self.remaining -= 1
        query = dict(parse_qsl(target.query))
        answer = self._post(request.json["content"], query.get("thread_id"))
        if query.get("wait") != "true":
            answer = Answer(204)
        return answer._replace(
            headers=f"X-RateLimit-Remaining: {self.remaining}\r\nX-RateLimit-Reset-After: {RESET_SECONDS}.0\r\n"
        )

    def _post(self, content, thread):
        if self.is_forum and not thread:
            return error(400, 220001, "A forum needs a thread")
        if thread and thread not in self.threads:
            return error(400, 10003, "Unknown Channel")
        if thread in self.locked_threads:
            return error(403, 160005, "Thread is locked")
        if not 0 < len(content) <= 2000:
            return error(400, 50035, "Invalid Form Body")
        if any(word in content for word in self.blocked_words):
            return error(400, 200000, "Blocked by AutoMod")
        if any(link in content for link in self.harmful_links):
            return error(400, 240000, "Blocked as a harmful link")
        self.channel.append(content)
        return Answer(200, body=json.dumps({"id": str(len(self.channel)), "content": content}).encode())
