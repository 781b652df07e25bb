"""The fruit machine's rules, under plain CPython, against the write-up's figures and sums done by hand."""

from fractions import Fraction

import pytest
from games.every_path import every_path, mean

from trueodds.games.fruit.board import USUAL_BOARD, boards_that_fit

PLAIN = {"double_triple": False, "bonus": False}
BAR, TRIPLE, DOUBLE = 1, 16, 64


def won(**params):
    return mean(every_path("fruit-spin", params), lambda spin: spin.won)


def chance_of(symbol, **params):
    return mean(every_path("fruit-spin", params), lambda spin: spin.symbol == symbol)


def wins_on(symbol, **params):
    return {spin.won for spin in every_path("fruit-spin", params) if spin.symbol == symbol}


def test_the_board_returns_the_reported_102_percent():
    assert won(rigged=False, **PLAIN) == Fraction(16 * 2 + 11 * 5 + 2 * 50 + 6 * 25 + 12 * Fraction(25, 2), 53)


def test_38_boards_fit_and_the_usual_one_is_among_them():
    def stops_by_symbol(board):
        return sorted(symbol for symbol, stops in board for _ in range(stops))

    assert len(boards_that_fit()) == 38
    assert stops_by_symbol(USUAL_BOARD) in map(stops_by_symbol, boards_that_fit())
    assert all(sorted(stops for _, stops in board) == [2] * 20 + [3, 3, 3, 4] for board in boards_that_fit())


def test_a_board_of_ones_own():
    board = ["bar:7", ("cherry", 1), *["once-more"] * 22]
    assert won(rigged=False, board=board, **PLAIN) == Fraction(7 * 50 + 2, 52)


def test_the_parts_add_up_to_the_win():
    assert all(s.won == s.base + s.double_triple + s.bonus for s in every_path("fruit-spin", {"rigged": False}))


@pytest.mark.parametrize(("stake", "credits"), [(1, 10), (8, 10), (9, 80), (17, 80), (18, 120)])
def test_the_bonus_grows_with_each_full_nine_credits(stake, credits):
    assert wins_on("coin", bets={"bar": stake}) == {credits}


def test_the_bonus_by_mashing():
    assert wins_on("coin", mash=50) == {100}
    assert wins_on("coin", bets={"bar": 1}, whole_presses=False) == {12}


def test_the_limit_ignores_the_size_of_the_bet():
    assert chance_of("bar", limit=50, bets={"bar": 20}) == Fraction(2, 53)
    assert chance_of("bar", limit=49, bets={"bar": 1}) == 0
    assert chance_of("bar", limit=49, bets={"cherry": 1}) == Fraction(2, 53)


def test_the_coin_needs_the_limit_even_with_the_bonus_off():
    assert chance_of("coin", limit=29, bonus=False) == 0


def test_double_and_triple_must_fit_what_is_left_of_the_limit():
    assert [wins_on("apple", limit=limit) for limit in (14, 15, 20)] == [{5}, {5, 10}, {5, 10, 15}]


def test_each_check_can_be_switched_off():
    assert won(limit=0, limit_reel=False, limit_double=False) == won(rigged=False)
    assert wins_on("bar", limit=0, limit_reel=False) == {50}
    assert wins_on("apple", limit=5, limit_double=False) == {5, 10, 15}


def test_flag_4fd_triples_only_cherries():
    assert wins_on("cherry", limit=200, cherry_only_triple=True) == {2, 4, 6}
    assert wins_on("bar", limit=200, cherry_only_triple=True) == {50, 100}


def test_the_authors_guesses():
    assert chance_of("cherry", limit=0, cherries_pass=True) == Fraction(16, 20)
    assert wins_on("star", top_multiplier_barred=True, **PLAIN) == {20, 30}
    assert wins_on("star", limit=29, multiplier_held=True, **PLAIN) == {20}
    assert wins_on("bell", limit=15, multiplier_held=True, **PLAIN) == {10, 15}


def test_face_value_ignores_all_rigging():
    tricks = {"limit": 0, "cheats": 255, "cherry_only_triple": True, "top_multiplier_barred": True}
    assert won(rigged=False, multiplier_held=True, **tricks) == Fraction(12051, 848)


def test_cheats_override_the_limit_and_the_lowest_bit_wins():
    assert won(limit=0, cheats=BAR | DOUBLE) == 100
    assert won(limit=0, cheats=0b1111 | TRIPLE | DOUBLE) == 150
    assert [chance_of("melon", limit=0, cheats=cheats) for cheats in (2, 4, 8)] == [
        Fraction(1, 2),
        Fraction(1, 4),
        Fraction(1, 6),
    ]
    assert chance_of("star", cheats=2, cheat_symbols=["star", "star", "coin"]) == Fraction(2, 3)
    assert wins_on("coin", cheats=2 | TRIPLE) == {80}


@pytest.mark.parametrize("guess", ["big", "small"])
@pytest.mark.parametrize(
    ("params", "chance"),
    [
        ({"rigged": False}, Fraction(7, 13)),
        ({"winnings": 25}, Fraction(42, 100)),
        ({"winnings": 26}, Fraction(28, 100)),
        ({"winnings": 100}, Fraction(28, 100)),
        ({"winnings": 101}, 0),
        ({"winnings": 30, "credits": 10}, Fraction(42, 100)),
        ({"winnings": 101, "hold": None, "threshold": 46}, Fraction(46, 100)),
        ({"queued_loss": True}, 0),
        ({"queued_loss": True, "queued_wins": 1}, 1),
    ],
)
def test_one_round_of_hi_lo(params, guess, chance):
    assert mean(every_path("fruit-hi-lo", {"max_wins": 1, **params}, {"guess": guess}), bool) == chance


def test_the_cards_change_nothing():
    with_cards = every_path("fruit-hi-lo", {"max_wins": 2, "cards": True}, {"guess": "small"})
    assert with_cards[40] == Fraction(42, 100) ** 2


def test_the_round_after_the_last_queued_win_is_lost():
    assert every_path("fruit-hi-lo", {"queued_wins": 2, "max_wins": 3}, {"guess": "big"}) == {0: 1}


def sitting(**params):
    return every_path("fruit-session", {"rigged": False, **PLAIN, **params}, {"guess": "collect"})


def test_once_more_clears_standing_bets_unless_they_are_placed_again():
    board, bets = ["once more"] * 24, {"cherry": 3, "bar": 1}
    assert {s.credits for s in sitting(board=board, bets=bets, spins=2)} == {100 - 4 - 1}
    assert {s.credits for s in sitting(board=board, bets=bets, spins=2, rebet=True)} == {100 - 4 - 4}
    assert {s.credits for s in sitting(board=board, bets={"cherry": 3}, spins=2)} == {100 - 3 - 3}


def test_a_sitting_ends_at_ruin_or_at_the_target():
    assert sitting(credits=1, bets={"bar": 1}, target=50) == {
        (0, 1, True, False): Fraction(51, 53),
        (50, 1, False, True): Fraction(2, 53),
    }


def test_cheats_clear_after_the_spin():
    two_spins = sitting(rigged=True, limit=0, refill=0, bets={"bar": 1}, cheats=BAR, spins=2)
    assert {s.credits for s in two_spins} == {100 + 50 - 2}


def test_the_hold_is_four_fifths_of_the_credits_put_in():
    def chance_of_doubling(credits, bet):
        params = {"credits": credits, "bets": {"cherry": bet, "bar": 20, "seven": 20}, "spins": 1, "max_wins": 1}
        forced = {"cheats": 1, "cheat_symbols": ["cherry"], **PLAIN}
        return mean(every_path("fruit-session", params | forced, {"guess": "big"}), lambda s: s.credits > credits - 40)

    # After the stake, 2 × winnings + credits is 60 + 3 × bet.
    assert [chance_of_doubling(100, bet) for bet in (6, 7)] == [Fraction(42, 100), Fraction(28, 100)]
