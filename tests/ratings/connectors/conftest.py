import pytest

from benchmarks.harness.receiver import Listener
from integrations.addresses import parse_networks
from ratings.connectors.webhooks.sending import Sender
from ratings.connectors.webhooks.subscribing import subscribe
from ratings.models import Webhook


@pytest.fixture
def listener(settings):
    settings.WEBHOOK_NETWORKS = parse_networks("127.0.0.1/32")
    with Listener() as listening:
        yield listening


@pytest.fixture
def hook(lobby, listener):
    def add(owner=None, **fields):
        subscribe(webhook := Webhook(**{"owner": owner or lobby.owner, "url": listener.url, "format": "json"} | fields))
        return webhook

    return add


@pytest.fixture
def deliver():
    """Until nothing more is due. With `waited`, as if each wait after a failure were over."""
    sender = Sender()

    def run(waited=False):
        if waited:
            Webhook.objects.update(held_until=0)
        sender.look()
        while sender.runs:
            for delivery_run in sender.runs.values():
                delivery_run.join()
            sender.look()

    return run
