"""What needs attention, most urgent first. Each notice has its remedy, and goes only to those who can apply it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Sum
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format

from integrations.admin.base import admin_url, shown_time
from integrations.api.refusal_log import latest_of_each_kind
from integrations.models import EXPIRY_WARNING, Credential, Organization, RefusalCount, RefusedRequest, Role
from integrations.tenancy import visible_to
from integrations.times import from_datetime, to_datetime
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.admin.correction_tools import MODERATORS_DRAFTS
from ratings.admin.seasons import FinalizeSeason
from ratings.analysis.tuning.jobs import evaluation_with_better_rules
from ratings.models import Correction, FinalSeason, Flag, Job, Review, Season, Tuning, Webhook
from ratings.ui.numbers import counted

RECENT = timedelta(days=1)
# After this long, an owner who has not made a season final probably does not mean to.
TIME_TO_MAKE_FINAL = timedelta(days=30)
MOST_OF_A_KIND = 10
URGENT, WAITING, ADVICE = "Urgent", "To do", "Advice"


class Notice(NamedTuple):
    level: str
    text: str
    remedy: str = ""
    url: str = ""
    details: Sequence[str] = ()


class Attention:
    def __init__(self, request: Any, only: Playlist | None = None) -> None:
        """With `only`, leave out all that is not about that playlist."""
        self._user = request.user
        self._only = only
        self._now = timezone.now()

    def notices(self) -> list[Notice]:
        notices = [*self._flags(), *self._finals_that_differ(), *self._seasons_not_final(), *self._health()]
        if self._only is None:
            notices = [*self._suspensions(), *self._refusals(), *self._webhooks(), *notices, *self._expiries()]
        notices += self._drafts()
        return sorted(notices, key=lambda notice: (URGENT, WAITING, ADVICE).index(notice.level))

    def _playlists(self, role: Role) -> QuerySet[Playlist]:
        among = playlists().filter(pk=self._only.pk) if self._only else playlists()
        return visible_to(self._user, among, role, to_change=True)

    def _owned(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return visible_to(self._user, rows, Role.OWNER, to_change=True)

    def _suspensions(self) -> Iterator[Notice]:
        for organization in visible_to(self._user, Organization.objects.filter(suspended=True))[:MOST_OF_A_KIND]:
            text = (
                f"The host has suspended {organization}. "
                "Its API and its public pages are off, and its members can only look."
            )
            if self._user.is_superuser:
                yield Notice(ADVICE, text, "Open the organization", admin_url(organization))
            else:
                yield Notice(URGENT, f"{text} Ask the host to lift that.")

    def _refusals(self) -> Iterator[Notice]:
        since = self._now - RECENT
        by_credential = defaultdict(list)
        refusals = RefusedRequest.objects.filter(at__gte=since)
        for refusal in latest_of_each_kind(self._owned(refusals)):
            by_credential[refusal.credential].append(refusal)
        counts = RefusalCount.objects.filter(credential__in=by_credential, minute__gte=since.timestamp() // 60)
        totals = dict(counts.values_list("credential").annotate(Sum("count")))
        for credential, latest in list(by_credential.items())[:MOST_OF_A_KIND]:
            how_many = counted(totals.get(credential.pk, len(latest)), "request")
            text = f"The credential “{credential}” has had {how_many} refused in the last 24 hours."
            details = [f"{refusal.reason} ({naturaltime(refusal.at)}, on {refusal.route})" for refusal in latest]
            is_going_on = any(refusal.at > self._now - timedelta(hours=1) for refusal in latest)
            yield Notice(
                URGENT if is_going_on else WAITING, text, "Open the credential", admin_url(credential), details
            )

    def _webhooks(self) -> Iterator[Notice]:
        troubled = Webhook.objects.exclude(why_paused="", failures=0, refusals=0).order_by("id")
        for webhook in self._owned(troubled)[:MOST_OF_A_KIND]:
            if webhook.why_paused:
                text = f"The webhook “{webhook}” is paused. {webhook.why_paused}"
            elif webhook.failures:
                last = "delivery" if webhook.failures == 1 else f"{webhook.failures} deliveries"
                text = f"The webhook “{webhook}” is failing. Its last {last} failed, and it will try again."
            else:
                last = "message" if webhook.refusals == 1 else f"{webhook.refusals} messages"
                text = f"Discord refused the last {last} of the webhook “{webhook}”."
            yield Notice(URGENT if webhook.failures else WAITING, text, "Open the webhook", admin_url(webhook))

    def _expiries(self) -> Iterator[Notice]:
        span = (self._now - EXPIRY_WARNING, self._now + EXPIRY_WARNING)
        expiring = Credential.objects.filter(revoked_at=None, expires_at__range=span).order_by("expires_at")
        for credential in self._owned(expiring)[:MOST_OF_A_KIND]:
            verb = "expired" if credential.status == "expired" else "expires"
            text = f"The credential “{credential}” {verb} on {shown_time(credential.expires_at)}."
            is_near = abs(credential.expires_at - self._now) < 3 * RECENT
            yield Notice(URGENT if is_near else WAITING, text, "Renew it", admin_url(credential))

    def _flags(self) -> Iterator[Notice]:
        flags = Flag.objects.open().filter(playlist__in=self._playlists(Role.MODERATOR))
        by_playlist = flags.values_list("playlist", "playlist__name").annotate(count=Count("id")).order_by("-count")
        for pk, name, count in by_playlist[:MOST_OF_A_KIND]:
            text = f"{name} has {counted(count, 'flag')} of possible abuse."
            url = f"{reverse('admin:ratings_flag_changelist')}?playlist={pk}"
            yield Notice(WAITING, text, "Review it" if count == 1 else "Review them", url)

    def _seasons_not_final(self) -> Iterator[Notice]:
        final = FinalSeason.objects.filter(playlist=OuterRef("playlist"), number=OuterRef("number"))
        seasons = Season.objects.published().filter(
            ~Exists(final),
            playlist__in=self._playlists(Role.OWNER),
            closed_at__gte=from_datetime(self._now - TIME_TO_MAKE_FINAL),
            matches__gt=0,
        )
        for season in seasons.select_related("playlist__rule_set").order_by("closed_at")[:MOST_OF_A_KIND]:
            playlist = season.playlist
            day = date_format(to_datetime(season.closed_at - 1).astimezone(playlist.rules.zone), "j M Y")
            text = f"Season {season.number} of {playlist.name} ended on {day}, and its results are not final."
            yield Notice(WAITING, text, "Make it final", FinalizeSeason.url_for(playlist, season.number))

    def _finals_that_differ(self) -> Iterator[Notice]:
        finals = FinalSeason.objects.published().filter(playlist__in=self._playlists(Role.OWNER))
        differing = finals.exclude(differences="").exclude(differences=F("settled_differences"))
        for final in differing.select_related("playlist").order_by("-id")[:MOST_OF_A_KIND]:
            text = f"{final} is final, but since a correction some players would have another rank or division."
            yield Notice(WAITING, text, "See who", admin_url(final))

    def _health(self) -> Iterator[Notice]:
        among = self._playlists(Role.OWNER)
        reviews = Review.objects.filter(playlist__in=among).exclude(first_finding="").select_related("playlist")
        for review in reviews.defer("weeks").order_by("-reviewed_at")[:MOST_OF_A_KIND]:
            text = f"{review.playlist.name}: {review.first_finding}"
            yield Notice(ADVICE, text, "See what to do", admin_url(review.playlist, "health"))
        with_a_winner = Job.objects.filter(kind=Job.Kind.EVALUATE, result__winner__has_key="model")
        evaluated = Tuning.objects.filter(job_id__in=with_a_winner.values("id")).values("playlist")
        for playlist in among.filter(pk__in=evaluated).order_by("id")[:MOST_OF_A_KIND]:
            if evaluation_with_better_rules(playlist):
                text = f"{playlist.name}: tuned rules would clearly make fairer matches."
                yield Notice(ADVICE, text, "See the advice", admin_url(playlist, "health"))

    def _drafts(self) -> Iterator[Notice]:
        drafts: QuerySet[Correction] = Correction.objects.made_here().filter(job=None)
        if self._only:
            drafts = drafts.filter(playlist=self._only)
        drafts = self._owned(drafts) | visible_to(
            self._user, drafts.filter(MODERATORS_DRAFTS), Role.MODERATOR, to_change=True
        )
        count = drafts.count()
        if count == 1 and (draft := drafts.first()):
            text = f"A correction (“{draft}”) has been previewed, but not applied."
            yield Notice(WAITING, text, "Apply or discard it", admin_url(draft))
        elif count:
            text = f"{count} corrections have been previewed, but not applied."
            url = f"{reverse('admin:ratings_correction_changelist')}?state=draft"
            yield Notice(WAITING, text, "Apply or discard them", url)
