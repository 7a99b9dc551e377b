"""Random matches of every model, read as a player reads them: each sentence against the figures beside it."""

import random
import re
from itertools import pairwise

import pytest

from tests.support.clock import DAY
from tests.support.lobby import MODELS
from tests.support.marks import only_once
from tests.support.pages import home, match_page, plain, player_page, text_of

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("model", MODELS),
    pytest.mark.parametrize("seed", [1, 2]),
    only_once,
]

KEYS = [f"p{number}" for number in range(9)]


def random_line(dice, number, model, played_at):
    count = dice.choice([2, 2, 3, 4]) if model.endswith("_team") else 2
    keys = dice.sample(KEYS, dice.randint(count, 7))
    cuts = [0, *sorted(dice.sample(range(1, len(keys)), count - 1)), len(keys)]

    def seat(key):
        stats = {
            name: dice.choice([0, 1, 9, 80]) for name in dice.sample(["kills", "deaths", "adr"], dice.randrange(4))
        }
        share = dice.choice([1, 1, 1, 1, 0.999, 0.7, 0.3, 0.1, 0])
        return {
            "player": key,
            "name": f"Name {key[1]}",
            "participation": share,
            "leaver": dice.random() < 0.1,
            "stats": stats or None,
        }

    return {
        "matchId": str(number),
        "playedAt": played_at,
        "sides": [[seat(key) for key in keys[start:end]] for start, end in pairwise(cuts)],
        "placements": [dice.randint(1, count + 1) for _ in range(count)],
        "scores": dice.choice([None, [dice.randint(1, 21) for _ in range(count)]]),
    }


@pytest.fixture
def played(new_lobby, model, seed):
    lobby, dice, at = (
        new_lobby(model=model, placementGames=3, startRating=160, regularGames=2, marginWeight=0.5, marginScale=6),
        random.Random(seed),
        0,
    )
    lines = [
        {"kind": "adjustment", "at": -1 - n, "player": key, "rating": dice.uniform(100, 2500)}
        for n, key in enumerate(KEYS[:4])
    ]
    for number in range(60):
        at += dice.choice([60] * 8 + [DAY, 400 * DAY])
        lines.append(random_line(dice, number, model, at))
    lobby.import_file(lines)
    return lobby, lines[4:]


def number(text):
    return float(text.replace("−", "-"))


def read_match(page):
    """Each side's heading, chance and players. A player is their line of figures, sentence and stats."""
    for side in re.findall(r'<section class="side.*?</section>', page, re.DOTALL):
        chance = re.search(r"(\d+)% chance to win", side)
        players = [
            [plain(each) for each in re.findall("<p.*?</p>", li, re.DOTALL)]
            for li in re.findall("<li>.*?</li>", side, re.DOTALL)
        ]
        yield plain(re.search("<h2.*?</h2>", side)[0]), chance and int(chance[1]), players


def check_result(sentence, heading, chance, place, others):
    if "Left early" in sentence:
        assert "gained" not in sentence
    elif len(others) == 1:
        assert sentence.startswith(heading)
        said = [bool(re.search(words, sentence)) for words in ("weaker|favourite", "stronger|underdog")]
        assert said == [chance > 55, chance < 45]
        assert ("much" in sentence) == ("opposition" in sentence and abs(chance - 50) >= 25)
        assert {"Won": "dropped", "Lost": "gained", "Drew": "?"}[heading] not in sentence
    else:
        said = dict(re.findall(r"(ahead of|level with|behind) ([\d.]+)", sentence.partition("(")[0]))
        counts = {
            "ahead of": sum(each > place for each in others),
            "level with": others.count(place),
            "behind": sum(each < place for each in others),
        }
        assert said == {words: str(count) for words, count in counts.items() if count}
        assert re.search(r"\d+", heading)[0] == str(1 + counts["behind"])


def check_movement(sentence, line, seat):
    before, after, change = map(number, re.search(r"(\S+) → (\S+) (\S+)$", line).groups())
    assert change == after - before
    said = re.search(r"(gained|dropped) (\d+) point", sentence)
    assert change == (0 if not said else int(said[2]) * (1 if said[1] == "gained" else -1))
    if not change:
        assert not re.search("quickly|faster|at least one|was worth|cost about|% more|to gain", sentence)
    if share := re.search(r"playing (\d+)% of the match", sentence):
        assert int(share[1]) == round(seat["participation"] * 100) < 100
        assert not seat["leaver"]
    if score := re.search(r"score (?:still )?(fell|rose) from (\S+) to (-?\d+)", sentence):
        assert (number(score[2]) > number(score[3])) == (score[1] == "fell")


def test_a_match_page_agrees_with_itself(played, client):
    lobby, lines = played
    sentences = []
    for line in lines:
        page = client.get(match_page(lobby, line["matchId"]))
        if "Nobody's rating moved" in text_of(page):
            continue
        shown, places = list(read_match(page.text)), line["placements"]
        order = sorted(range(len(places)), key=places.__getitem__)
        chances = [chance for _, chance, _ in shown]
        # No chance is shown as less than 1%, so each of those may be rounded up by a whole point.
        assert abs(sum(chances) - 100) <= len(places) - 2 + chances.count(1) * (len(places) > 2)
        sizes = [round(sum(seat["participation"] for seat in line["sides"][index]), 1) for index in order]
        if len(set(sizes)) > 1:
            assert "an even match" not in page.text
            if len(sizes) == 2:
                assert f"it was {sizes[0]:g} against {sizes[1]:g}" in page.text.lower()
        if len({len(side) for side in line["sides"]}) == 1:
            assert "differed in size" not in page.text
        elif len(sizes) > 2 and len(set(sizes)) > 1:
            assert "differed in size" in page.text
        for index, (heading, chance, players) in zip(order, shown, strict=True):
            for seat, (figures, sentence, *stats) in zip(line["sides"][index], players, strict=True):
                sentences.append(sentence)
                named = {"kills": "kill", "deaths": "death", "adr": "damage"}
                sent = {(str(value), named[name]) for name, value in (seat["stats"] or {}).items()}
                assert (
                    {each for each in sent if each[0] != "0"}
                    <= set(re.findall(r"(\d+) (kill|death|damage)", "".join(stats)))
                    <= sent
                )
                assert sentence.startswith("Not rated") == ("→" not in figures)
                if "→" in figures:
                    check_result(sentence, heading, chance, places[index], places[:index] + places[index + 1 :])
                    check_movement(sentence, figures, seat)
    for seen in ("Left early", "Drew", "Not rated", "count for less", "much stronger"):
        assert any(seen in sentence for sentence in sentences), seen


def read_log(client, url):
    """Newest first: the day, the badge, the change and the rating."""
    lines, cursor = [], ""
    while cursor is not None:
        page = client.get(url, {"before": cursor})
        for row in re.findall("<tr.*?</tr>", page.text, re.DOTALL):
            if cells := [plain(cell) for cell in re.findall("<td.*?</td>", row, re.DOTALL)]:
                lines.append((cells[0].partition(",")[0], cells[1].split()[0], number(cells[2]), number(cells[3])))
        cursor = page.context["older"]
    return lines


def test_a_players_page_agrees_with_itself(played, client):
    lobby, _ = played
    for key in KEYS:
        log, page = read_log(client, player_page(lobby, key)), client.get(player_page(lobby, key))
        ratings = [rating for *_, rating in log] + [lobby.playlist().rules.start]
        assert [change for _, _, change, _ in log] == [new - old for new, old in pairwise(ratings)]
        assert not [
            badge for _, badge, change, _ in log if (badge == "L" and change > 0) or (badge == "W" and change < 0)
        ]
        text = text_of(page)
        assert number(re.search(r"Rating ?(-?\d+)", text[text.index("Rank") :])[1]) == ratings[0]
        best = re.search(r"best ever (-?\d+)", text) or re.search(r"Peak ?(-?\d+)", text)
        assert number(best[1]) == max(ratings[:-1] if key in KEYS[:4] else ratings)
        assert f"peaking at {best[1]}." in page.text


def test_the_board_agrees_with_itself_and_with_the_logs(played, client):
    lobby, _ = played
    page = client.get(home(lobby))
    uncertain = re.findall(r"(-?\d+) (-?\d+) ±([\d.]+)", text_of(page))
    assert len(uncertain) == len(KEYS) * page.context["uncertain"]
    assert [number(score) for score, *_ in uncertain] == [
        number(rating) - 2 * number(each) for _, rating, each in uncertain
    ]
    day = re.search(r"Biggest movers \w+, (\d+ \w+ \d+)", text_of(page))[1]
    for player, moved in page.context["movers"]["rows"]:
        log = read_log(client, player_page(lobby, player.key))
        assert moved == sum(change for when, badge, change, _ in log if when == day and badge != "Reset")
