"""Opponents, rates and counters with no bound, on seeded random games against brute force."""

import math
from fractions import Fraction
from random import Random, random, randrange

import pytest
from decisions.brute_force import (
    MODELS,
    chance_to_win,
    floor_and_ceiling,
    game,
    gold,
    gold_per_time,
    long_run,
    race,
    sitting,
    some_nodes,
    table_of,
    tables,
)

from trueodds import Bounded, ModelError, best, choose, rate
from trueodds.solve import plan

SEEDS = range(MODELS or 12)


def asked(seed):
    """The sign of the goal, and the arguments for it. A third are in floats."""
    return (-1) ** seed, {"goal": ("max", "min")[seed % 2], "exact": None if seed % 3 else False}


def same(found, expected):
    return found == (expected if isinstance(found, Fraction) else pytest.approx(expected, rel=1e-9, abs=1e-12))


def require_a_saddle(nodes, play, sign, score):
    """`score` is what you want large."""
    value, _ = floor_and_ceiling(nodes, score)
    assert play.optimal and same(sign * play.value, value)
    mine, theirs = table_of(play, nodes, "mine"), table_of(play, nodes, "theirs")
    assert min(score(mine | other) for other in tables(nodes, "theirs")) == value
    assert max(score(other | theirs) for other in tables(nodes, "mine")) == value


@pytest.fixture(params=["in Python", "in machine code"])
def solver(request, monkeypatch):
    monkeypatch.setattr(plan, "EDGES_WORTH_CONTEST_KERNELS", 0 if request.param == "in machine code" else math.inf)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_chance_where_endless_play_is_false(seed, solver):
    nodes, (sign, how) = some_nodes(seed), asked(seed)
    play = best(race, {"nodes": nodes}, opponent="theirs", **how)
    require_a_saddle(nodes, play, sign, lambda table: sign * chance_to_win(nodes, table))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mean_where_one_side_must_end_the_game(seed, solver):
    golds = [(0,), (0, 1, 2), (0, -1), (-2, 0, 1)][seed // 2 % 4]
    nodes, (sign, how) = some_nodes(seed, golds=golds), asked(seed)

    def score(endless):
        return lambda table: sign * gold(nodes, table, sign * endless)

    try:
        play = best(game, {"nodes": nodes}, opponent="theirs", **how)
    except ModelError as error:
        assert "for ever" in str(error)
        # With a cycle that gains, a table may end the game and yet be beaten by one that counts its rounds.
        assert len(golds) > 1 or all(math.isinf(floor_and_ceiling(nodes, score(it))[0]) for it in (-math.inf, math.inf))
    else:
        require_a_saddle(nodes, play, sign, score(math.inf if "for the opponent" in str(play.notes) else -math.inf))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_long_run_of_an_endless_game(seed):
    nodes, (sign, how) = some_nodes(seed, golds=(-2, 0, 1, 3)), asked(seed)
    play = best(sitting, {"nodes": nodes}, opponent="theirs", **how)
    require_a_saddle(nodes, play, sign, lambda table: sign * long_run(nodes, table))


@pytest.mark.parametrize("seed", SEEDS)
def test_sides_that_cannot_see_get_bounds(seed):
    model, worth = (race, chance_to_win) if seed % 4 < 2 else (game, gold)
    nodes, (sign, how) = (
        some_nodes(seed, hidden=True, golds=(-1, 0, 2), leaky=model is game or seed % 8 < 4),
        asked(seed),
    )
    play = best(model, {"nodes": nodes}, opponent="theirs", **how)

    def score(table):
        return sign * worth(nodes, table)

    if play.optimal:
        return require_a_saddle(nodes, play, sign, score)
    mine, theirs = table_of(play, nodes, "mine"), table_of(play, nodes, "theirs")
    low, high = sorted(sign * end for end in (play.value.low, play.value.high))
    assert low - 1e-9 <= min(score(mine | other) for other in tables(nodes, "theirs"))
    assert high + 1e-9 >= max(score(other | theirs) for other in tables(nodes, "mine"))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_fixed_side(seed):
    nodes, (sign, how) = some_nodes(seed, hidden=seed % 4 > 1, leaky=seed % 4 > 1), asked(seed)
    fixed = {who: Random(seed).choice(tables(nodes, who)) for who in ("mine", "theirs")}

    def rule(name, options, seen):
        return fixed[name][name, seen["sight"]]

    replies = [sign * chance_to_win(nodes, other | fixed["theirs"]) for other in tables(nodes, "mine")]
    assert same(sign * best(race, {"nodes": nodes}, opponent="theirs", against=rule, **how).value, max(replies))
    replies = [sign * chance_to_win(nodes, fixed["mine"] | other) for other in tables(nodes, "theirs")]
    assert same(sign * best(race, {"nodes": nodes}, opponent="theirs", strategy=rule, **how).value, min(replies))


@pytest.mark.parametrize("seed", SEEDS)
def test_rates(seed):
    players = ("mine", "theirs")[: 1 + (seed % 4 == 3)]
    nodes, (sign, how) = (
        some_nodes(seed, players=players, hidden=seed % 4 == 2, golds=(0, 3, 7), leaky=True),
        asked(seed),
    )
    params = {"nodes": nodes, "has_fields": True}
    play = best(game, params, of="gold", per="time", opponent=players[1:], **how)
    require_a_saddle(nodes, play, sign, lambda table: sign * gold_per_time(nodes, table))
    first = tables(nodes, "mine")[0] | tables(nodes, "theirs")[0]
    found = rate(game, params, of="gold", per="time", strategy=dict.fromkeys(players, 0))
    assert found == gold_per_time(nodes, first)


def grind(hit, intro, step, rest, deadline, odds):
    """Time until a success. A hit at try n succeeds with a chance that cycles, and that falls after the deadline."""
    time = 0
    while True:
        time += intro
        tries = 0
        while True:
            tries += 1
            time += step
            if random() < hit:
                time += rest
                if random() < odds[tries % len(odds)] / (10 if tries > deadline else 1):
                    return time
                break
            if choose("move", ["on", "reset"], tries=tries) == "reset":
                break


def wager(hit, intro, step, rest, deadline, odds):
    """One attempt, for the chance of a success. Giving up wins with a small chance of its own."""
    tries = 0
    while True:
        tries += 1
        if random() < hit:
            return random() < odds[tries % len(odds)] / (10 if tries > deadline else 1)
        if choose("move", ["on", "reset"], tries=tries) == "reset":
            return random() < Fraction(step, 100)


def pot(risk, gains, consolation):
    total = 0
    while choose("move", ["on", "stop"], total=total) == "on":
        if random() < risk:
            return consolation
        total += gains[randrange(len(gains))]
    return total


@pytest.mark.parametrize("seed", range(MODELS or 2))
def test_a_pot_with_no_bound(seed):
    dice = Random(seed)
    risk, gains = Fraction(1, dice.randint(2, 8)), tuple(dice.randint(1, 5) for _ in range(dice.randint(1, 3)))
    consolation, worth = dice.randint(-9, 9), {total: Fraction(total) for total in range(200, 206)}
    for total in reversed(range(200)):
        worth[total] = max(total, risk * consolation + (1 - risk) * sum(worth[total + it] for it in gains) / len(gains))
    play = best(pot, {"risk": risk, "gains": gains, "consolation": consolation})
    low, high = (getattr(play.value, end, play.value) for end in ("low", "high"))
    assert play.optimal and low <= worth[0] <= high <= worth[0] + 1e-9


def by_cutoff(hit, intro, step, rest, deadline, odds):
    """For each first try after which one resets: the chance of a success, the mean time, and the chance of a reset."""
    success, time, going = Fraction(0), Fraction(intro), Fraction(1)
    for tries in range(1, 300):
        time += going * (step + hit * rest)
        success += going * hit * odds[tries % len(odds)] / (10 if tries > deadline else 1)
        going *= 1 - hit
        yield success, time, going


@pytest.mark.parametrize("seed", range(MODELS or 4))
def test_a_counter_with_no_bound(seed):
    dice = Random(seed)
    params = {"hit": Fraction(1, dice.randint(2, 6)), "intro": dice.choice([1, 30, 500]), "step": dice.randint(1, 20)}
    params |= {"rest": dice.choice([0, 40, 900]), "deadline": dice.choice([0, 2, 9, 60])}
    params["odds"] = tuple(Fraction(dice.randint(1, 8), 8) for _ in range(dice.randint(1, 3)))
    if seed % 2:
        play = best(wager, params)
        value = max(success + going * Fraction(params["step"], 100) for success, _, going in by_cutoff(**params))
    else:
        play, value = best(grind, params, goal="min"), min(time / success for success, time, _ in by_cutoff(**params))
    assert play.optimal and same(play.value, value)
    if isinstance(play.value, Bounded):
        assert play.value.low * (1 - 1e-15) <= value <= play.value.high * (1 + 1e-15)
