"""Honest logs in the shapes that players publish. Each is read rightly, or the right reading is among those offered."""

import csv
import io
import json
import random
import shlex
from collections import Counter
from enum import Enum
from functools import cache

import pytest
from cli.running import run
from studies import request

from trueodds import InputError, LogFormat, check, fit
from trueodds.api.checking import answer_from_log, verdict_on
from trueodds.api.scoring import Scorer
from trueodds.host import Host
from trueodds.logs.unclear import UnclearLogError

chance = random.Random(15)
JUNK = ["Bones", "Herb", "Coins", "Arrow", "Rune"]
KILLS = [chance.sample(JUNK, chance.randint(1, 4)) + ["Golden scale"] * (chance.random() < 0.1) for _ in range(200)]
HITS = ["Golden scale" in items for items in KILLS]
SCALES = sum(HITS)
STARS = [5 if hit else chance.choice([3, 3, 3, 3, 4]) for hit in HITS]
RUNS = [next(tries for tries in range(1, 999) if chance.random() < 0.1) for _ in range(400)]
HISTOGRAM = [RUNS.count(length) for length in range(max(RUNS) + 1)]
TENTH = {"rate": 0.1}
SCALE = {"hit": "Golden scale"}


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def lines(records):
    return "\n".join(map(json.dumps, records))


@cache
def scorer_of(model, **params):
    return Scorer(request(model, params, engine="python"), Host())


def judged(text, model="drop", params=TENTH, **options):
    """`check`, with the model solved once for all the logs."""
    scorer = scorer_of(model, **params)
    return answer_from_log(io.StringIO(text), scorer, LogFormat(**options), lambda log: verdict_on(log, scorer))


def offered(text, model="drop", params=TENTH, **options):
    with pytest.raises(UnclearLogError) as error:
        judged(text, model, params, **options)
    return [judged(text, model, params, **options, **offer.options) for offer in error.value.offers]


def hits_and_tries(verdict):
    return round(verdict.total.observed), verdict.n


NUMBERED = list(enumerate(KILLS, start=1))
ITEM_ROWS = table(
    ["Level", "Kill", "Item", "Qty"], *([94, n, it, chance.randint(1, 9)] for n, items in NUMBERED for it in items)
)
LOOT_LOGGER = [
    {"name": "Drake", "level": 94, "killCount": -1, "type": "NPC", "drops": [{"name": it, "id": 5} for it in items]}
    for items in KILLS
]
#: Each with the options that it takes.
READ = {
    "loot logger": (lines(LOOT_LOGGER), SCALE),
    "a list in each record": (json.dumps({"log": [{"hp": 9, "loot": items} for items in KILLS]}), SCALE),
    "records in a list in a record": (lines({"at": {"got": [{"item": it} for it in items]}} for items in KILLS), SCALE),
    "quantities by item": (lines({"loot": dict.fromkeys(items, 2)} for items in KILLS), SCALE),
    "rare drops only": (
        lines({"kill": n, "rare": [{"name": "Pet"}] * hit} for n, hit in enumerate(HITS)),
        {"hit": "pet"},
    ),
    "records by their id": (json.dumps({n: {"loot": items} for n, items in NUMBERED}), SCALE),
    "a list in a cell": (table(["kill", "loot"], *([n, ", ".join(items)] for n, items in NUMBERED)), SCALE),
    "a long list in a cell": (
        table(["loot"], *(["\n".join(["Dust"] * 60 + it + ["Ash"] * 60)] for it in KILLS)),
        SCALE,
    ),
    "with quantities": (table(["n", "loot"], *([n, "; ".join(f"2x {i}" for i in it)] for n, it in NUMBERED)), SCALE),
    "items side by side": (table(["kill", *"abcde"], *([n, *items] for n, items in NUMBERED)), SCALE),
    "a column per item": (
        table(["kill", "Bones", "Pet"], *([n, 1, +hit] for n, hit in enumerate(HITS))),
        {"hit": "pet"},
    ),
    "a row per item": (ITEM_ROWS, SCALE | {"group": "kill"}),
    "numbers that come again": (
        table(["Kill", "Item"], *([n % 20, item] for n, items in NUMBERED for item in items)),
        SCALE | {"group": "Kill"},
    ),
    "merged cells": (
        table(["Kill", "Item"], *(["" if at else n, it] for n, items in NUMBERED for at, it in enumerate(items))),
        SCALE | {"group": "Kill"},
    ),
    "among other monsters": (
        table(["Monster", "Got it"], *([name, hit and name == "Drake"] for hit in HITS for name in ("Drake", "Imp"))),
        {"where": "monster == 'drake'"},
    ),
    "ten-pulls": (table(["time", "stars"], *([f"20:{n // 10:02}", it] for n, it in enumerate(STARS))), {"hit": 5}),
    "the odd two": (
        table(["run", "mod"], *([n, hit * (1 + (n % 9 == 0)) or ""] for n, hit in enumerate(HITS))),
        {"blank": "miss"},
    ),
    "a tally of stars": (table(["stars", "count"], *Counter(STARS).items()), {"hit": 5}),
    "stars across": (table([3, 4, 5], [STARS.count(stars) for stars in (3, 4, 5)]), {"hit": 5}),
    "wins and losses": (table(["day", "wins", "losses"], ["Mon", 1, 9], ["Tue", SCALES - 1, 191 - SCALES]), {}),
    "an item's own column": (table(["kills", "Pet"], [150, SCALES - 2], [50, 2]), {"hit": "pet"}),
}
ASKED = {
    "loot logger": (lines(LOOT_LOGGER), {}),
    "a row per item": (ITEM_ROWS, SCALE),
    "a row per item, and no hit": (ITEM_ROWS, {}),
    "items that share a time": (
        table(["time", "item"], *([f"{n // 60}:{n % 60:02}", it] for n, items in NUMBERED for it in items)),
        SCALE,
    ),
    "stars": (table(["item", "stars"], *([f"Thing {n % 40}", it] for n, it in enumerate(STARS))), {}),
    "bare stars": (table(*([stars] for stars in STARS)), {}),
    "stars with a sign": (table(["rarity"], *([f"{stars}★"] for stars in STARS)), {}),
    "n and k": (table(["n", "k"], *([20, sum(HITS[at : at + 20])] for at in range(0, 200, 20))), {}),
    "kills and pets": (table(["kills", "pets"], [9, 1], [12, 0], [179, SCALES - 1]), {}),
    "a record per ten-pull": (
        lines({"pulls": [{"stars": it} for it in STARS[at : at + 10]]} for at in range(0, 200, 10)),
        {"hit": 5},
    ),
    "amounts": (table(["kill", "gems"], *([n, hit * (20 + n % 9)] for n, hit in enumerate(HITS))), {}),
}


@pytest.mark.parametrize("shape", READ)
def test_tries_are_read(shape):
    text, options = READ[shape]
    assert hits_and_tries(judged(text, **options)) == (SCALES, 200)


@pytest.mark.parametrize("shape", ASKED)
def test_the_right_reading_is_offered(shape):
    text, options = ASKED[shape]
    assert (SCALES, 200) in [hits_and_tries(verdict) for verdict in offered(text, **options) if verdict.total]


@pytest.mark.parametrize("shape", ["a row per item", "stars", "bare stars", "n and k"])
def test_a_wrong_rate_does_not_bring_on_a_misreading(shape):
    text, options = ASKED[shape]
    assert offered(text, params={"rate": 0.5}, **options)


@pytest.mark.parametrize("shape", ["a row per item", "n and k"])
def test_fit_reads_as_check_does(shape):
    text, options = ASKED[shape]
    with pytest.raises(UnclearLogError) as error:
        fit("drop", io.StringIO(text), log_format=LogFormat(**options))
    named = [LogFormat(**options, **offer.options) for offer in error.value.offers]
    assert pytest.approx(SCALES / 200) in (fit("drop", io.StringIO(text), log_format=it).value for it in named)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (json.dumps({"digs": HISTOGRAM}), {"layout": "histogram"}),
        (json.dumps(HISTOGRAM[1:]), {"layout": "histogram"}),
        (table(range(1, len(HISTOGRAM)), HISTOGRAM[1:]), {}),
        (table(["tries", *range(1, len(HISTOGRAM))], ["count", *HISTOGRAM[1:]]), {}),
        (table(["id", "level", "took", "gold"], *([n, 94, it, 5000 + it * n] for n, it in enumerate(RUNS))), {}),
        (table(["at", "took"], *([1_700_000_000 + 77 * n, it] for n, it in enumerate(RUNS))), {}),
    ],
)
def test_runs_are_read(text, options):
    assert hits_and_tries(judged(text, **options)) == (sum(RUNS), 400)


@pytest.mark.parametrize("text", [json.dumps({"digs": HISTOGRAM}), table(["a", "b"], *enumerate(HISTOGRAM))])
def test_counts_do_not_pass_for_runs(text):
    assert hits_and_tries(offered(text)[0]) == (sum(RUNS), 400)


@pytest.mark.parametrize(
    "text",
    [table(*([it - 1] for it in RUNS)), lines({"day": at, "runs": RUNS[at : at + 40]} for at in range(0, 400, 40))],
    ids=["misses before a hit", "a record per session"],
)
def test_the_right_runs_are_offered(text):
    assert hits_and_tries(offered(text)[0]) == (sum(RUNS), 400)


def test_a_column_named_like_a_parameter_may_be_no_setting():
    since, rows = 0, []
    for stars in STARS:
        rows.append([stars, since := since + 1])
        since *= stars != 5
    steady = {"rate": 0.1, "featured": 1}
    assert hits_and_tries(offered(table(["stars", "pity"], *rows), "pity", steady, hit=5)[0]) == (SCALES, 200)
    fives = table(["name", "pity"], *(["Keqing", length] for length in RUNS[:40]))
    assert hits_and_tries(offered(fives, "pity", steady)[0]) == (sum(RUNS[:40]), 40)


def test_an_outcome_that_is_named_like_a_parameter_heads_a_tally():
    assert judged("date,Little,Big\nMon,35,965\nTue,1,29\n", "chomp-race", {}).observed == {"little": 36, "big": 994}


def test_a_hit_that_no_column_holds_is_no_dry_streak_until_the_user_says_so():
    assert [hits_and_tries(it) for it in offered(ITEM_ROWS, hit="Pet", group="Kill")] == [(0, 200)]


def test_hits_are_counted_for_a_model_of_their_number():
    verdict = judged(ITEM_ROWS, "drops", {"rate": 0.1, "tries": 1}, group="Kill", **SCALE)
    assert hits_and_tries(verdict) == (SCALES, 200)


def test_a_rigged_log_gets_its_verdict_unless_another_reading_fits():
    assert not judged(table(["tries"], *[[10]] * 60)).fits
    rolls = [103, 96, 99, 101, 95, 106]
    with pytest.raises(UnclearLogError, match="Read another way, it does"):
        check(lambda: random.randint(1, 6), rolls)
    assert check(lambda: random.randint(1, 6), rolls, log_format=LogFormat(layout="runs")).impossible


@pytest.mark.parametrize("tail", [0, 7])
@pytest.mark.parametrize("runs", [[10] * 40, RUNS[:40]], ids=["every tenth", "honest"])
def test_the_layout_does_not_change_the_verdict(runs, tail):
    tries = [hit for length in runs for hit in ["no"] * (length - 1) + ["yes"]] + ["no"] * tail
    as_runs = [*runs, *[f"{tail}+"] * bool(tail)]
    newest_first = [{"try": n, "hit": hit} for n, hit in enumerate(tries)][::-1]
    verdicts = [check("drop", log, TENTH) for log in (tries, newest_first, as_runs, Counter(as_runs))]
    for verdict in verdicts:
        assert (verdict.p_value, verdict.anytime_p_value) == pytest.approx(
            (verdicts[0].p_value, verdicts[0].anytime_p_value), rel=1e-9, abs=0
        )
    assert (verdicts[0].anytime_p_value < 1e-6) == (len(set(runs)) == 1)


def test_outcomes_are_matched_as_typed_values_are():
    prize = Enum("Prize", {"HEART_PIECE": "hp", "JUNK": "j"})
    verdict = check(lambda: random.choice([prize.JUNK, prize.HEART_PIECE]), ["heart piece", "Prize.JUNK", "hp", "junk"])
    assert sorted(verdict.observed.values()) == [2, 2] and not verdict.impossible
    assert hits_and_tries(check("drop", [{"x": True}, {"x": False}], log_format=LogFormat(hit="YES"))) == (1, 2)


@pytest.mark.parametrize(
    ("condition", "kept"),
    [("level >= 90 and not hard", 1), ("Boss_name in ('A', 'c')", 3), ("level == '94' or 'c' in boss_name", 3)],
)
def test_where(condition, kept):
    text = table(
        ["boss name", "level", "hard", "tries"],
        ["a", 94, "no", 4],
        ["b", 94, "yes", 9],
        ["a", "", "no", 2],
        ["C", 7, "no", 6],
    )
    assert judged(text, where=condition, column="tries", layout="runs").n == kept


@pytest.mark.parametrize("condition", ["boss == drake", "open('x')", "tries = 4", "tries > 99", "tries.real"])
def test_a_bad_condition_is_refused(condition):
    with pytest.raises(InputError, match="--where"):
        judged("boss,tries\ndrake,4\n", where=condition)


@pytest.mark.parametrize("verb", ["check", "fit"])
def test_every_command_that_is_offered_runs(verb, tmp_path):
    path = tmp_path / "Sam's kills.csv"
    path.write_text(ITEM_ROWS)
    asked = run(verb, "drop", path, "rate=1/10", "--hit", "Golden scale")
    commands = [shlex.split(line)[1:] for line in asked.err.splitlines() if line.strip().startswith("trueodds ")]
    assert asked.status == 2 and f"200 kills, {SCALES} hits" in asked.err and len(commands) == 2
    assert [run(*command).status for command in commands] == [0, 0]


def test_the_verdict_begins_with_what_was_counted(tmp_path):
    path = tmp_path / "drake.log"
    path.write_text(lines(LOOT_LOGGER))
    words = run("check", "drop", path, "rate=1/10", "--hit", "golden scale").words
    assert f"Read 200 kills, {SCALES} hits (golden scale)" in words
    assert f"row {HITS.index(True) + 1} ({', '.join(KILLS[HITS.index(True)])}) as a hit" in words
