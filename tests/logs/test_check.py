import random
from itertools import product
from math import comb, factorial, log, prod
from typing import NamedTuple

import pytest
from scipy import stats

from trueodds import InputError, LogFormat, TooLargeError, check, choose, fit, playing, repeated
from trueodds.games import BUILT_INS

DIGS = [4, 17, 1, 9, 61, 2, 12, 7, 3, 22, 5, 10]


def die():
    return random.randint(1, 6)


def chest():
    return random.choices(["junk", "gold", "gem"], [90, 9, 1])[0]


def test_two_outcomes_get_the_exact_binomial_test():
    verdict = check("drop", "211/305", {"rate": 0.5})
    tail = sum(comb(305, hits) for hits in range(211, 306)) / 2**305
    assert (verdict.n, verdict.unit) == (305, "tries")
    assert verdict.total.chance == pytest.approx(tail, rel=1e-9, abs=0)
    assert verdict.p_value == pytest.approx(2 * tail, rel=1e-9, abs=0)
    interval = stats.binomtest(211, 305).proportion_ci()
    assert (verdict.difference.low, verdict.difference.high) == pytest.approx(tuple(interval))


def test_one_run_gets_its_own_tail():
    verdict = check("dampe", [61])
    assert verdict.of == "digs"
    assert verdict.p_value == pytest.approx(2 * 0.9**60, rel=1e-6)


def test_the_total_of_runs_is_negative_binomial():
    verdict = check("dampe", DIGS)
    assert verdict.total.chance == pytest.approx(stats.nbinom.sf(153 - 12 - 1, 12, 0.1), rel=1e-6)
    assert sum(verdict.observed.values()) == 12 == pytest.approx(sum(verdict.expected.values()))


def test_runs_longer_than_the_table_keep_the_models_mean(monkeypatch):
    monkeypatch.setattr("trueodds.logs.stats.tabulating.MOST_TRIES", 4000)
    verdict = check("drop", [900, 2000], {"rate": 1e-3})
    assert verdict.difference.expected == pytest.approx(1000)
    assert verdict.total.chance == pytest.approx(stats.nbinom.sf(2900 - 3, 2, 1e-3))


def test_a_count_of_hits_gets_the_binomial_interval():
    mean = check("drops", "3/30").difference
    assert (mean.low / 30, mean.high / 30) == pytest.approx(tuple(stats.binomtest(3, 30).proportion_ci()))


def test_the_interval_does_not_rule_out_what_the_exact_test_allows():
    # One prize of 10 or more comes up 6% of the time.
    verdict = check(lambda: random.choices([0, 10, 11], [94, 5, 1])[0], [10])
    assert verdict.p_value == pytest.approx(0.12)
    assert verdict.difference.low <= 0.61 + 1e-9 < verdict.difference.high <= 11


def test_outcomes_do_not_pass_for_a_condition_on_them():
    with pytest.raises(InputError, match="row 2: 6 is not a yes or a no"):
        check(die, [1, 6], of="result > 3")


def test_a_small_sample_with_a_rare_outcome_matches_enumeration():
    chances, observed = (0.9, 0.09, 0.01), (8, 1, 1)

    def g(counts):
        return sum(count * log(count / (10 * chance)) for count, chance in zip(counts, chances, strict=True) if count)

    exact = sum(
        factorial(10) * prod(chance**count / factorial(count) for count, chance in zip(counts, chances, strict=True))
        for counts in product(range(11), repeat=3)
        if sum(counts) == 10 and g(counts) >= g(observed) - 1e-9
    )
    assert check(chest, {"junk": 8, "gold": 1, "gem": 1}).p_value == pytest.approx(exact, abs=0.04)


def test_a_large_tally_gets_chi_square_and_names_what_departs():
    counts = {"junk": 90_050, "gold": 9_050, "gem": 900}
    verdict = check(chest, counts)
    expected = stats.power_divergence([*counts.values()], [90_000, 9_000, 1_000], lambda_="log-likelihood")
    assert verdict.p_value == pytest.approx(expected.pvalue)
    assert [cell.outcome for cell in verdict.cells if cell.departs] == ["gem"]
    assert verdict.difference.low < 0.009 < verdict.difference.high < 0.01


def test_the_right_mean_in_the_wrong_shape_is_rejected():
    assert check(die, [1, 6] * 20).p_value < 1e-6


@pytest.mark.parametrize(
    ("model", "observed", "params", "what"),
    [
        (die, [3, 1, 7, 2], None, "7"),
        (chest, ["junk", "Gold", "sword"], None, "sword"),
        ("dampe", [3, 15, "15+"], {"method": "intended"}, "more than 15"),
    ],
)
def test_an_impossible_outcome_is_named_with_its_row(model, observed, params, what):
    verdict = check(model, observed, params)
    assert verdict.p_value == 0
    assert f"{what} impossible (row 3)" in verdict.sentence


def test_an_outcome_too_unlikely_for_a_double_is_not_impossible():
    verdict = check("dampe", [*DIGS, 10_000])
    assert 0 < verdict.p_value < 1e-100
    assert not verdict.impossible
    assert [(rows.what, rows.first) for rows in verdict.outliers] == [("10000", (13,))]


def test_the_far_ends_of_endless_tables_are_not_impossible():
    def losses():
        total = 0
        while random.random() < 0.5:
            total -= 1
        return total

    def squared():
        tries = 1
        while random.random() < 0.5:
            tries += 1
        return tries * tries

    assert not check(losses, [0, -1, -70]).impossible
    assert [rows.what for rows in check(squared, [1, 4, 5, 60**2]).impossible] == ["5"]


def test_unfinished_runs_count_their_misses():
    rate = check("dampe", [*DIGS, "15+", "20+"]).difference
    assert (rate.observed, rate.expected) == pytest.approx((12 / 188, 0.1))


def test_a_run_that_found_nothing_is_unfinished_unless_the_model_can_end_so():
    runs = [{"digs": 4, "found": True}, {"digs": 3, "found": False}]
    assert check("dampe", runs).difference.observed == pytest.approx(1 / 7)
    assert check("dampe", runs, {"wallet": 30}).difference.observed == pytest.approx(3.5)


def test_whole_outcomes_are_read_by_field():
    class Roll(NamedTuple):
        first: int
        six: bool

    def roll():
        value = random.randint(1, 6)
        return Roll(value, value == 6)

    assert check(roll, [Roll(6, True), Roll(2, False), Roll(6, True)], of="six").observed == {True: 2, False: 1}


def hi_lo_rounds(count, credits=(60, 140), guesses=("big",), **machine):
    random.seed(5)
    rounds = []
    for _ in range(count):
        row = {"credits": random.choice(credits), "guess": random.choice(guesses)}
        with playing({"guess": row["guess"]}):
            kept = BUILT_INS["fruit-hi-lo"](credits=row["credits"], max_wins=1, **machine)
        rounds.append({**row, "guess": row["guess"].upper(), "result": kept})
    return rounds


def test_a_rigged_hi_lo_is_caught():
    rounds = hi_lo_rounds(300)
    fair = {"max_wins": 1, "rigged": False}
    assert check("fruit-hi-lo", [row for row in rounds if row["credits"] == 140], fair).p_value < 1e-4
    assert check("fruit-hi-lo", hi_lo_rounds(100, (60,), ("big", "small"), rigged=False), fair).fits
    verdict = check("fruit-hi-lo", rounds, {"max_wins": 1})
    assert verdict.fits
    assert verdict.total.expected == pytest.approx(sum(0.28 if row["credits"] == 140 else 0.42 for row in rounds))


def test_rival_thresholds_are_ranked():
    def hi_lo(credits, threshold=42):
        return 20 if random.randrange(100) < threshold - credits // 100 else 0

    rounds = {"credits": [60, 60], "result": [20, 0], "count": [1840, 2160]}
    found = fit(hi_lo, rounds, rivals={"threshold": [38, 42, 46]})
    assert [(rival.params["threshold"], rival.plausible) for rival in found.rivals] == [
        (46, True),
        (42, False),
        (38, False),
    ]
    gap = 1840 * log(46 / 42) + 2160 * log(54 / 58)
    assert found.rivals[0].log_likelihood - found.rivals[1].log_likelihood == pytest.approx(gap)


def test_a_logged_decision_must_be_an_option():
    def bet():
        return choose("side", ["heads", "tails"]) == random.choice(["heads", "tails"])

    with pytest.raises(InputError, match="edge"):
        check(bet, [{"side": "heads", "won": True}, {"side": "edge", "won": False}])


since = 0


def pull():
    global since
    since += 1
    if since == 3 or random.random() < 0.25:
        since = 0
        return "rare"
    return "common"


def test_rows_of_a_game_with_state_are_a_sequence():
    verdict = check(repeated(pull), ["common", "common", "rare", "rare", "common"])
    assert verdict.total.expected == pytest.approx(0.25 + 0.25 + 1 + 0.25 + 0.25)
    assert check(repeated(pull), ["rare", "common", "common", "common"]).impossible[0].first == (4,)
    with pytest.raises(InputError, match="in order"):
        check(repeated(pull), {"rare": 3, "common": 5})


def moods(switch=0.2):
    hot = False
    while True:
        if random.random() < switch:
            hot = not hot
        yield random.random() < (0.9 if hot else 0.3)


def test_hidden_state_and_unknown_rows_match_a_sum_over_all_paths():
    rows = [True, True, "?", False, True, False, False]
    chance = sum(
        prod(0.2 if hot != before else 0.8 for before, hot in zip((False, *path), path, strict=False))
        * prod(
            (0.9 if hot else 0.3) if row else (0.1 if hot else 0.7)
            for hot, row in zip(path, rows, strict=True)
            if row != "?"
        )
        for path in product((False, True), repeat=len(rows))
    )
    assert fit(moods, rows, rivals={"switch": [0.2]}).rivals[0].log_likelihood == pytest.approx(log(chance))


@pytest.mark.parametrize("of", ["result * 1e999", "result * 10**400"])
def test_outcomes_beyond_floats_are_refused(of):
    with pytest.raises(TooLargeError, match="too large for the tests"):
        check(die, [1, 2], of=of)


def test_only_a_proved_test_is_called_exact():
    for verdict in (check("dampe", [4, 17, "15+"]), check(moods, [True, False, False])):
        assert verdict.method.startswith("approximate test")
        assert "approximate" in verdict.notes[-1]
    for log_of_drops in ([4, 17], "2/21", ["no", "yes", "no"]):
        assert check("drop", log_of_drops).method.startswith("exact test")


def test_tries_are_said_to_depend_on_earlier_ones_only_where_they_do():
    reset, intended = (check("dampe", [4, 9, "7+"], {"method": it}).notes[-1] for it in ("reset", "intended"))
    assert "number of tries" in reset and "depends" not in reset
    assert "depends on the tries before" in intended


def test_hits_and_tries_under_pity():
    def capped():
        for tries in (1, 2):
            if random.random() < 0.25:
                return tries
        return 3

    # Three hits in three tries is the only way to get three.
    assert check(capped, "3/3").total.chance == pytest.approx(0.25**3)
    assert check(capped, "1/6").impossible


def test_hits_and_tries_of_a_named_outcome():
    assert check(chest, "9/100", log_format=LogFormat(hit="Gold")).total.expected == pytest.approx(9)
    assert check(die, "9/60", log_format=LogFormat(hit="6")).total.expected == pytest.approx(10)
    with pytest.raises(InputError, match="--hit"):
        check(lambda: random.randrange(20), "9/100")
    with pytest.raises(InputError, match="gold"):
        check(chest, "9/100", log_format=LogFormat(hit="gols"))
