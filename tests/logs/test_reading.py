"""Logs as people keep them give the clean file's observations, or a question that names the cell."""

import io
import json
from collections import Counter
from enum import Enum

import numpy as np
import pytest
from logs.making import COIN, DIGS, DROP, PITY, RACE, SECONDS, Described, ods_files, ods_row, xlsx_files, zipped

from trueodds import InputError
from trueodds.logs.log import Observation
from trueodds.logs.reading.options import LogFormat
from trueodds.logs.reading.reader import read_log

RUNS = [4, 17, 1, 9, 1234, 2]


@pytest.fixture
def read(tmp_path):
    def read(content, model=DIGS, name="log.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_log(path, model, LogFormat(**options))

    return read


def seen(log):
    return Counter({str(observation).lower(): count for observation, count in log.counts.items()})


def rows(template, values=RUNS):
    return "".join(template.format(value, day=day) + "\n" for day, value in enumerate(values, start=1))


CLEAN = "date,digs\n" + rows("2026-03-0{day},{}")
SAME_RUNS = {
    "clean": CLEAN,
    "JSON Lines under a comment": '# my "Dampe" runs\n' + rows('{{"digs": {}}}'),
    "JSON Lines among comments": rows('{{"digs": {}}}\n// day {day}'),
    "JSON Lines in a Markdown fence": "```json\n" + rows('{{"digs": {}}}') + "```\n",
    "tabs": CLEAN.replace(",", "\t"),
    "thousands of empty columns": CLEAN.replace("\n", "," * 16_382 + "\n"),
    "a semicolon in every note": "digs,note\n" + rows("{},slow; then quick"),
    "bars": CLEAN.replace(",", " | "),
    "lined up": CLEAN.replace(",", "    "),
    "markdown": "```\n| date | digs |\n| --- | ---: |\n" + rows("| 2026-03-0{day} | {} |") + "```\n",
    "declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "decimal commas": "Datum;Digs \n" + rows("0{day}.03.2026;{},0"),
    "thousands comma": "date,digs\n" + rows('2026-03-0{day},"{:,}"'),
    "thousands point": "Datum;Digs\n" + rows("0{day}.03.2026;{:,}").replace(",", "."),
    "thousands space": "date;digs\n" + rows("x;{:,}").replace(",", "\u202f"),
    "one column of decimal commas": "digs\n" + rows("{},0"),
    "one column with thousands": "digs\n" + rows("{:,}"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": ("Dampé – März\r\n\r\n" + CLEAN.replace("\n", "\r\n")).encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "titles with numbers": "My digs\nPlayer,Sam\nYear,2026\n\n" + CLEAN,
    "heading repeated": CLEAN.replace("2026-03-04", "Date,DIGS\n2026-03-04"),
    "empty rows": CLEAN.replace("\n", "\n,\n\n"),
    "totals last": CLEAN + "Total,1267\nAverage,211.2\nMax,1234\n",
    "totals first": CLEAN.replace("\n", "\nSum:,1267\n", 1),
    "totals labelled on the right": "digs,note\n" + rows("{},") + "1267,total\n",
    "numbered": "run,digs\n" + rows("{day},{}"),
    "no headings": rows("{day};{}"),
    "a note of two lines": 'digs,note\n4,"slow,\nthen quick"\n' + rows("{},", RUNS[1:]),
    "bare": "# my runs\n" + rows("{}"),
    "one line": "4, 17, 1, 9, 1234, 2",
    "spaces": "4 17 1 9\n1234 2\n",
    "json list": json.dumps(RUNS),
    "json records": json.dumps([{"day": "x", "digs": digs} for digs in RUNS], indent=1),
    "json export": json.dumps({"player": "Sam", "runs": [{"digs": digs} for digs in RUNS]}),
    "json columns": json.dumps({"day": ["x"] * 6, "digs": RUNS}),
    "json rows": json.dumps([["day", "digs"], *[["x", digs] for digs in RUNS]]),
    "json lines": rows('{{"digs": {}}}'),
    "tally": "digs,count\n" + rows("{},1") + "30,0\n",
}


@pytest.mark.parametrize("model", [DIGS, DROP], ids=["named", "unnamed"])
@pytest.mark.parametrize("form", SAME_RUNS)
def test_every_form_gives_the_same_runs(read, form, model):
    assert read(SAME_RUNS[form], model).counts == Counter(map(Observation, RUNS))


def ods(*names):
    return zipped(ods_files(dict.fromkeys(names, "".join(map(ods_row, ["digs", *RUNS])))))


def test_spreadsheets(read):
    log = read(zipped(xlsx_files({f"B{row}": value for row, value in enumerate(["digs", *RUNS], start=3)})))
    assert list(log.rows) == [4, 5, 6, 7, 8, 9]
    with pytest.raises(InputError, match="sheet='April'"):
        read(ods("March", "April"))
    assert read(ods("March", "April"), sheet="april").counts == log.counts == Counter(map(Observation, RUNS))


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    assert read_log("-", DIGS, LogFormat()).counts == Counter(map(Observation, RUNS))


@pytest.mark.parametrize(
    "text",
    [
        "Winner\tGames\nLittle\t1,715\nBig \t48,285\nTotal\t50,000\n",
        "little;1.715\nBIG;48.285\n",
        "little 1715\nbig 48285\n",
        "Little,Big\n1715,48285\n",
        '{"little": 1715, "big": 48285}',
    ],
)
def test_tallies(read, text):
    assert seen(read(text, RACE)) == {"little": 1715, "big": 48285}


def test_outcomes_in_a_windows_code_page(read):
    assert seen(read("winner\nSeñor Grande\nbig\nbig\n".encode("cp1252"), RACE)) == {"señor grande": 1, "big": 2}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("no\nno\nyes\nyes\nno\nno\nno\n", {}),
        ("drop\nno\nno\nyes\nyes\nno\nno\nno\n", {}),
        ("miss\nmiss\nhit\nhit\nmiss\nmiss\nmiss\n", {}),
        ("try,drop\n" + rows("{day},{}", [0, 0, 1, 1, 0, 0, 0]), {}),
        ("try,drop\n" + rows("{day},{}", ["", "", "x", "x", "", "-", ""]), {"hit": "x", "blank": "miss"}),
        ("drop\n\n\n1\n1\n\n\n\n", {"blank": "miss"}),
        ("item,stars\n" + rows("sword,{}", [3, 4, 5, 5, 3, 3, 4]), {"hit": "5"}),
        ("prize\n" + rows("{}", ["junk", "junk", "Heart piece", "heart piece", *["junk"] * 3]), {"hit": "heart piece"}),
        ("❌\n❌\n✅\n✅\n❌\n❌\n❌\n", {}),
        ("try,drop\n(number),\n-,\n" + rows("{day},{}", ["", "", 1, 1, "", "", ""]), {"blank": "miss"}),
        ("try\tmod\n-\t-\n" + rows("{day}\t{}", ["", "", 1, 1, "", "", ""]), {"blank": "miss"}),
        ("3\n1\n3+\n", {}),
        ("3\n1\n>=4\n", {}),
        ("tries,found\n3,yes\n1,yes\n3,no\n", {}),
        ("tries,notes\n3,nearly gave up\n1,\n3,Gave up; bed\n", {}),
        ("tries,status\n3,done\n1,done\n3,ongoing\n", {}),
        ("tries,censored\n3,0\n1,0\n3,1\n", {}),
        ("gem\njunk\njunk\ngem\njunk\njunk\njunk\n", {"hit": "gem"}),
    ],
)
def test_a_last_run_with_no_drop_is_unfinished(read, text, options):
    assert seen(read(text, DROP, **options)) == {"3": 1, "1": 1, "more than 3": 1}


def test_an_unknown_try_loses_the_place_in_a_streak_only_under_pity(read):
    text = rows("{}", ["no", "no", "?", "no", "yes", "no", "yes"])
    assert seen(read(text, DROP)) == {"4": 1, "2": 1}
    log = read(text, PITY)
    assert seen(log) == {"more than 2": 1, "2": 1}
    assert [skipped.first for skipped in log.reading.skipped] == [(3,), (4, 5)]


def test_tries_and_drops(read):
    assert seen(read("Drops\tKills\n7\t1,000\n0\t20\n", DROP)) == {"7 in 1000": 1, "0 in 20": 1}
    assert seen(read_log("3 in 1,000", DROP, LogFormat())) == {"3 in 1000": 1}


def test_headings_down_the_side(read):
    assert seen(read("kills,100,20\ndrops,7,0\n", DROP)) == {"7 in 100": 1, "0 in 20": 1}


def test_a_slip_in_the_hit_shows(read):
    with pytest.raises(InputError, match="--hit '5-star'"):
        read("result\n3-star\n5-star\n", DROP, hit=5)
    assert "Counted as misses: tails, haeds." in read("heads\ntails\nhaeds\n", COIN, hit="heads").reading.notes


def test_an_unknown_first_word_is_a_heading_unless_told(read):
    assert [*read("giant\nbig\n", RACE).reading.columns] == ["giant"]
    assert seen(read("giant\nbig\n", RACE, headings="no")) == {"giant": 1, "big": 1}


def test_several_players_under_pity_are_not_one_history(read):
    text = "player,hit\nA,no\nB,yes\n"
    with pytest.raises(InputError, match="2 histories, by player"):
        read(text, PITY)
    assert seen(read(text, PITY, where="player == 'b'")) == {"1": 1}
    assert seen(read(text, PITY, ignore="player")) == {"2": 1}


def test_several_hits_in_a_try_are_one_try_that_hit(read):
    log = read("kill,drop\n1,0\n2,2\n3,1\n", DROP)
    assert seen(log) == {"2": 1, "1": 1} and "several hits: 1" in log.reading.notes[0]


@pytest.mark.parametrize("by_hand", [0, 10**6])
def test_json_in_any_layout(read, monkeypatch, by_hand):
    monkeypatch.setattr("trueodds.logs.reading.records._TYPED_BY_HAND", by_hand)
    records = [{"note": '},\n{"digs": 9},', "at": {"x": [1, 2]}, "digs": digs} for digs in RUNS * 3]
    for indent in (None, 1):
        lines = "\n".join(json.dumps(record, indent=indent) for record in records)
        for text in (
            lines,
            lines.replace("}\n", "}\n\n"),
            *(json.dumps(it, indent=indent) for it in (records, {"a": {"runs": records}, "v": 1})),
        ):
            assert [run.value for run in read(text).sequence] == RUNS * 3


def test_one_list_does_not_hide_a_second_one(read):
    records = [{"digs": digs} for digs in RUNS]
    for after in (1, []):
        assert read(json.dumps({"runs": records, "after": after})).reading.rows_used == 6
    with pytest.raises(InputError, match="several logs"):
        read(json.dumps({"runs": records, "more": records}))
    assert read(json.dumps({"runs": records, "more": records[:2]}), sheet="more").reading.rows_used == 2


def test_a_field_that_first_comes_late_is_heeded(read):
    assert seen(read('{"digs": 4}\n' * 1000 + '{"digs": 4, "found": false}')) == {"4": 1000, "more than 4": 1}


def test_open_files_and_arrays():
    columns = {"day": np.arange(6), "digs": np.array(RUNS)}
    for observed in (io.StringIO(CLEAN), io.BytesIO(CLEAN.encode()), columns):
        assert read_log(observed, DIGS, LogFormat()).counts == Counter(map(Observation, RUNS))


def test_columns_set_parameters_and_decisions(read):
    model = Described(COIN.outcomes, {"max_wins": 6, "rate": 0.5, "rigged": True}, ("guess",))
    log = read("Max wins;Rate;rigged;Guess;won\n1;2,5%;no;big;yes\n2;1/4;yes;small;no\n", model)
    assert list(log.counts) == [
        Observation(True, (("max_wins", 1), ("rate", 0.025), ("rigged", False), ("guess", "big"))),
        Observation(False, (("max_wins", 2), ("rate", 0.25), ("rigged", True), ("guess", "small"))),
    ]


def test_a_switch_or_an_enum_is_never_set_to_text(read):
    ball = Enum("Ball", ["POKE", "GREAT_BALL"])
    model = Described(COIN.outcomes, {"ball": ball.POKE, "rigged": True})
    log = read("ball,won\ngreat ball,yes\nBall.POKE,no\n", model)
    assert [row.setting for row in log.sequence] == [(("ball", ball.GREAT_BALL),), (("ball", ball.POKE),)]
    for text in ("ball,won\npoke,yes\nultra,no\n", "rigged,won\nno,yes\nmaybe,no\n"):
        with pytest.raises(InputError, match=r"row 3.* is not"):
            read(text, model)


def test_says_what_was_skipped(read):
    reading = read("Title\n\ndate,digs\na,4\n,\nb,?\nc,\nd,5\nTotal,9\n").reading
    assert reading.rows_used == 2
    assert [(rows.first, rows.what) for rows in reading.skipped] == [
        ((1,), "above the headings"),
        ((5,), "empty"),
        ((6,), "the outcome is unknown"),
        ((7,), "no outcome is filled in"),
        ((9,), "a total or other summary"),
    ]


@pytest.mark.parametrize(
    ("text", "model", "question", "answer", "expected"),
    [
        ("n,drop\n1,\n2,1\n3,\n", COIN, "row 2, column 'drop'", {"blank": "miss"}, {"false": 2, "true": 1}),
        ("n,drop\n1,\n2,1\n3,\n", COIN, "row 2, column 'drop'", {"blank": "skip"}, {"true": 1}),
        ("4\n1,234\n", DIGS, "is '1,234' one", {"separator": "none"}, {"4": 1, "1234": 1}),
        ("4\n1,234\n", DIGS, "is '1,234' one", {"separator": ","}, {"4": 1, "1": 1, "234": 1}),
        ("seconds\n2\n1,234\n", SECONDS, "row 3: is '1,234'", {"decimal": ","}, {"2": 1, "1.234": 1}),
        ("digs\n4,000\n7,000\n", DIGS, "row 2: is '4,000'", {"decimal": "."}, {"4000": 1, "7000": 1}),
        ("4\n2\n9\n5\n20\n", DIGS, "row 5: 20 is the sum", {"totals": "skip"}, {"4": 1, "2": 1, "9": 1, "5": 1}),
        ("a,b\n4,9\n7,3\n", DROP, "does not say how", {"column": "b"}, {"9": 1, "3": 1}),
        ("digs,runs\n4,2\n4,1\n", DIGS, "does not say how", {"count": "runs"}, {"4": 3}),
        ("digs,seen\n1,9\n2,4\n3,5\n", DIGS, "does not say how", {"count": "seen"}, {"1": 9, "2": 4, "3": 5}),
        ("digs,count\n1,5\n2+,3\n", DIGS, "row 3, column 'digs'", {"plus": "at-least"}, {"1": 5, "more than 1": 3}),
        ("run,digs\n1,4\n2,8\n,12\n,6\n", DIGS, "row 4: 12 is the sum", {"totals": "skip"}, {"4": 1, "8": 1}),
        ("run,digs\n1,4\n2,8\nRazem,12\n", DIGS, "row 4: 12 is the sum", {"totals": "skip"}, {"4": 1, "8": 1}),
        ("digs\n4\n7\nAverage\n5.5\n", DIGS, "row 5: 5.5 is the mean", {"totals": "skip"}, {"4": 1, "7": 1}),
        ("kc\n4\n8\n20\n25+\n", DROP, "'kc' rises", {"running": "kc"}, {"4": 2, "12": 1, "more than 5": 1}),
        ("kc\n4\n8\n20\n", DROP, "'kc' rises", {"running": "none"}, {"4": 1, "8": 1, "20": 1}),
        (
            "kills,drops\n10,1\n20,2\n30,2\n40,3\n50,4\nTotal,4\n",
            DROP,
            "'kills' rises",
            {"running": ("kills", "drops")},
            {"1 in 10": 4, "0 in 10": 1},
        ),
        ("kills,drops,rate\n30,1,3.3%\n", DROP, "column 'rate' equals", {"ignore": "rate"}, {"1 in 30": 1}),
        ("kills,drops,rate\n10,1,0.1\n10,3,0.2\n", DROP, "'rate'", {"sets": "rate"}, {"1 in 10": 1, "3 in 10": 1}),
        ("digs,rate\n4,0.25\n3,0.33\n", DROP, "column 'rate' equals", {"ignore": "rate"}, {"4": 1, "3": 1}),
        ("H\nT\nH\n", COIN, "row 1: is 'h' a heading", {"headings": "no", "hit": "H"}, {"true": 2, "false": 1}),
        (
            "time,hit\n2026-03-03,no\n2026-03-02,yes\n2026-03-02,no\n2026-03-01,no\n",
            PITY,
            "column 'time' runs backwards",
            {"order": "newest-first"},
            {"3": 1, "more than 1": 1},
        ),
    ],
)
def test_what_is_ambiguous_names_the_place_and_the_option(read, text, model, question, answer, expected):
    with pytest.raises(InputError) as error:
        read(text, model)
    assert question in error.value.cause
    assert any(next(iter(answer)) in offer.options for offer in error.value.offers)
    assert seen(read(text, model, **answer)) == expected


@pytest.mark.parametrize(
    ("text", "model", "message"),
    [
        ("", DIGS, "no observations"),
        ("date,digs\n", DIGS, "no observations"),
        ("4\n17\nabc\n9\n", DIGS, "row 3: 'abc' is not a number"),
        ("date,took\n2026-03-01,about 4\n2026-03-02,5\n2026-03-03,9\n", DROP, "row 2, column 'took'"),
        ("winner\nbig\nlitle\n", RACE, "Did you mean little"),
        ("winner,games\nlittle,176,715\nbig,12\n", RACE, "row 2: 3 cells stand in 2 columns"),
        ("winner,count\nlittle,-3\nbig,12\n", RACE, "'-3' is not a count"),
        ("tries,drops\n0,0\n", DROP, "no observations"),
        ("winner\nbig\n**little**\n", RACE, "Did you mean little"),
        ("games\n1715\n48285\n", RACE, "no column clearly"),
        ("run\n" + rows("{day}", range(20)), DROP, "no column clearly"),
        ("tries,players\n1-10,26\n11-20,9\n21+,5\n", DROP, "'1-10' is not a number"),
        ("tries,drops\n5,7\n", DROP, "more hits than tries"),
        *[(f"{first}\n17\n9\n", DROP, "row 1: .* is not a number") for first in ("~15", "<5", "10-15", "1k")],
        ("litle\nbig\nbig\n", RACE, "row 1: 'litle'"),
        ("0001000100\n", DROP, "a 0 or 1 for each try"),
        ('{"big": 3, "big": 4}', RACE, "used twice"),
        ('{"runs": [4, 5', DIGS, "not valid JSON"),
        ("[4, 5] six", DIGS, "not valid JSON"),
        ('digs,note\n4,"oops\n5,\n6,\n', DIGS, "quotation mark that is never closed"),
        ("chest,exotic\n" + rows("{day},", range(20)), DROP, "no column clearly"),
        ('[{"digs": 4}, {"digs": ', DIGS, "not valid JSON"),
        (b"PK\x03\x04 broken", DIGS, "cannot be read as a spreadsheet"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", DIGS, "neither text nor a spreadsheet"),
    ],
)
def test_bad_logs_are_refused(read, text, model, message):
    with pytest.raises(InputError, match=message):
        read(text, model)


def test_a_point_in_the_odds_of_a_setting_is_asked_about(read):
    text = "digs;rate\n4;1/1.024\n9;1/1.024\n"
    with pytest.raises(InputError, match=r"row 2.*decimal point"):
        read(text, DROP)
    assert {run.setting for run in read(text, DROP, decimal=",").counts} == {(("rate", 1 / 1024),)}


def test_one_column_cannot_be_two_things(read):
    with pytest.raises(InputError, match="two things"):
        read("digs,times\n4,2\n", column="times", count="times")


def test_gaps_in_an_array_are_one_kind_of_row(monkeypatch):
    monkeypatch.setattr("trueodds.logs.reading.grid.MOST_DIFFERENT_ROWS", 5)
    values = np.array([4, 7, *[np.nan] * 9])
    for observed in (values, [{"digs": value} for value in values.tolist()]):
        assert seen(read_log(observed, DIGS, LogFormat())) == {"4": 1, "7": 1}
