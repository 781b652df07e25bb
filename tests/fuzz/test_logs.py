import csv
import io
import json
from collections import Counter
from functools import cache
from itertools import pairwise
from random import choice, random

from fuzz.fuzzing import answered_or_refused, capped, fuzz, soup
from hypothesis import strategies as st
from logs.making import COIN, DIGS, DROP, PITY, RACE, SECONDS, ods_files, ods_row, xlsx_files, zipped
from studies import request

from trueodds import InputError, LogFormat
from trueodds.api.checking import verdict_on
from trueodds.api.scoring import Scorer
from trueodds.host import Host
from trueodds.logs.log import Observation
from trueodds.logs.reading.reader import read_log
from trueodds.present.check import check_answer

HEADINGS = "digs result count tries drops found rate note kc run little big".split()
USUAL = [["result"], ["result", "count"], ["tries", "drops"], ["tries", "found"]]
WORDS = "0 1 2 17 1,234 4.5 -3 15+ >=4 50% 1/4 yes no ? - Total big little x 2026-03-01 999999999999999".split()
MARKS = [*',;\t| "#([', "\n", "\n", "\n", "\r\n", "sep=", "---", "gave up", "std"]
MODELS = st.sampled_from([DIGS, DROP, PITY, RACE, COIN, SECONDS])
ANSWERS = {
    **dict.fromkeys(("column", "count", "tries", "group", "ignore", "running"), ("1", "2", "digs", "9" * 5000)),
    "layout": ("runs", "tries", "tally", "histogram", "batches"),
    "where": ("digs > 1", "result in (1, 'big')", "not tries", "1", "x(", "digs in 5"),
    "headings": ("yes", "no"),
    "hit": ("1", "big", "", "1e99"),
    "blank": ("miss", "skip", "0"),
    "totals": ("skip", "keep"),
    "order": ("newest-first",),
    "decimal": (",",),
    "separator": ("space", "none", "\0", "1"),
    "encoding": ("utf-16", "hex", "\0"),
}
OPTIONS = st.lists(st.sampled_from([(name, it) for name in ANSWERS for it in ANSWERS[name]]), max_size=2).map(dict)
CELLS = st.sampled_from([*WORDS, "", "9" * 199, "1e-99"])
#: Most columns should be sound, or few tables would get as far as being judged.
SOUND = st.sampled_from(
    [["1", "2", "17", "3+"], ["0", "1", "2"], ["yes", "no", "?"], ["big", "little"], ["40", "9" * 14]]
)


@st.composite
def tables(draw):
    headings = draw(st.lists(st.sampled_from(HEADINGS), max_size=3) | st.sampled_from(USUAL))
    columns = [st.sampled_from(draw(SOUND) + draw(st.lists(CELLS, max_size=1))) for _ in headings or [""]]
    rows = draw(st.lists(st.tuples(*columns), min_size=1, max_size=6))
    return "\n".join(map(";".join, [headings, *rows]))


JSON = st.recursive(
    CELLS | st.sampled_from([0, 1, 4, 2.5, 10**400, float("nan"), float("inf"), True, None]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(HEADINGS + WORDS[:3]), inner, max_size=3)
    ),
    max_leaves=8,
)
JSON_TEXT = soup([*'[]{},:"\n1', '"digs":', '{"a":', "null", "NaN"]) | st.lists(JSON, max_size=2).map(
    lambda values: "\n".join(map(json.dumps, values))
)


def read(content, model, **options):
    data = content if isinstance(content, bytes) else content.encode(errors="surrogatepass")
    return read_log(io.BytesIO(data), model, LogFormat(**options))


@fuzz(100, soup(HEADINGS + WORDS + MARKS * 2, 20) | st.binary(max_size=30), MODELS, OPTIONS)
def test_any_text_or_bytes_are_read_or_refused(content, model, options):
    with answered_or_refused():
        assert read(content, model, **options).counts


@fuzz(60, JSON_TEXT, MODELS, OPTIONS)
def test_any_json_is_read_or_refused(text, model, options):
    with answered_or_refused():
        assert read(text, model, **options).counts


WORKBOOKS = [xlsx_files({"A1": "digs", "A2": 4, "B3": 17}), ods_files({"Runs": ods_row("digs") + ods_row(4, 2)})]


@fuzz(
    3, st.sampled_from(WORKBOOKS), st.randoms(), st.sampled_from(["", "0", "9999999", "9" * 30, "ZZZZ", "<", '"', "-"])
)
def test_a_damaged_workbook_is_read_or_refused(files, chance, piece):
    name, text = [*files.items()][-1]
    place = chance.choice([place for place, character in enumerate(text) if character.isdigit() or character in "AB<"])
    data = bytearray(zipped(files | {name: text[:place] + piece + text[place + 1 :]}))
    if not piece:
        data[chance.randrange(4, len(data))] ^= 255
    with answered_or_refused():
        assert read(bytes(data), DIGS).counts


def drop():
    tries = 1
    while random() >= 0.25:
        tries += 1
    return tries


def pity():
    tries = 1
    while tries < 20 and random() >= 0.25:
        tries += 1
    return tries


def race():
    return choice(["big", "big", "little"])


def prize():
    return choice([-3, 0, 0, 1, 2, 4.5, 17])


def moods():
    hot = False
    while True:
        hot = hot != (random() < 0.2)
        yield random() < (0.9 if hot else 0.3)


@cache
def scorer_of(model):
    return Scorer(request(model, engine="python"), Host())


@fuzz(60, tables(), st.sampled_from([drop, pity, race, prize, moods]), st.just({}) | OPTIONS)
def test_any_table_is_judged_or_refused(text, model, options):
    scorer = scorer_of(model)
    with answered_or_refused():
        verdict = verdict_on(read(text, scorer, **options), scorer)
        assert 0 <= verdict.p_value <= 1 and 0 <= verdict.anytime_p_value <= 1
        assert verdict.sentence in check_answer(scorer.request, verdict).blocks


RUNS = st.lists(st.tuples(st.integers(1, 30) | st.integers(1, 10**7 - 1), st.booleans()), min_size=1, max_size=8)
NOTES = st.sampled_from(["", "slow", "a, b; c", 'said "no"', "Dampé", "=1+1", "12"])


def as_csv(rows, separator, line_end, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    return text.getvalue()


def as_records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


WRITERS = st.sampled_from(
    [
        *(
            lambda rows, dialect=(separator, line_end, quoting): as_csv(rows, *dialect)
            for separator in ",;\t|"
            for line_end, quoting in (("\n", csv.QUOTE_MINIMAL), ("\r\n", csv.QUOTE_ALL), ("\r", csv.QUOTE_MINIMAL))
        ),
        json.dumps,
        lambda rows: json.dumps({"player": "Sam", "runs": as_records(rows)}, indent=1),
        lambda rows: "\n".join(map(json.dumps, as_records(rows))),
    ]
)
ENCODINGS = st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16"])


@fuzz(40, RUNS, NOTES, st.permutations(range(3)), st.sampled_from(["", ",", ".", " "]), WRITERS, ENCODINGS)
def test_runs_read_back_or_the_doubt_is_named(runs, note, order, thousands, write, encoding):
    rows = [("date", "digs", "note")]
    rows += [("2026-03-01", f"{run:,}".replace(",", thousands) + "+" * left, note) for run, left in runs]
    data = write([[row[column] for column in order] for row in rows]).encode(encoding)
    with capped():
        try:
            log = read(data, DIGS, totals="keep", running="none")
        except InputError as error:
            # A note that is a number could be a count.
            assert "decimal=" in error.fix or (note.isdigit() and "count='note'" in error.fix)
            said = {"layout": "runs", "column": "digs", "decimal": "," if thousands == "." else "."}
            log = read(data, DIGS, totals="keep", running="none", **said)
    written = [Observation(run, unfinished=left) for run, left in runs]
    # A column that counts down is taken for newest first, where the order is of no account.
    counts_down = all(0 <= one - other <= 1 for (one, _), (other, _) in pairwise(runs))
    assert log.sequence == written or (counts_down and log.sequence == written[::-1])


@fuzz(15, st.dictionaries(st.sampled_from(sorted(RACE.outcomes.labels)), st.integers(1, 10**12), min_size=1), WRITERS)
def test_tallies_read_back(counts, write):
    with capped():
        log = read(write([["winner", "count"], *map(list, counts.items())]), RACE, totals="keep")
    assert log.counts == Counter({Observation(winner): count for winner, count in counts.items()})
