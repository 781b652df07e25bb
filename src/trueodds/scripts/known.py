"""What the functions of libraries are known to do, by their dotted names. A method's has its class before the dot."""

from __future__ import annotations

import re
import sys
from collections.abc import Set
from functools import cache, partial
from numbers import Number
from typing import Any

from trueodds.program.ideal import generator_types
from trueodds.program.library import unbound
from trueodds.scripts.unknown import CLOCK, DRAW, PROMPT


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GENERATORS = words("Random SystemRandom default_rng RandomState Generator")
SEEDING = GENERATORS | words("seed setstate set_state PCG64 MT19937 Philox SFC64 SeedSequence")
_NO_DRAW = SEEDING | words("getstate get_state spawn __init__")
_CHANCE = re.compile(
    r"(_?random|secrets|numpy\.random)\..*|trueodds\.(games\..*|(.*\.)?(simulate|play|choose))"
    r"|posix\.urandom|nt\.urandom|uuid\.uuid[14]|.*\.rvs|pandas\..*\.sample|torch\.rand.*"
)
_PROMPTS = re.compile(r"input|getpass\..*|fileinput\..*|click\..*\.(prompt|confirm)")
_CLOCKS = re.compile(
    r"time\.((time|perf_counter|monotonic|process_time)(_ns)?|localtime|gmtime|ctime|strftime)"
    r"|datetime\..*(now|today)|(posix|nt)\.getpid"
)

#: The draws of arrays whose entries are independent, and where each has its size among its arguments.
SIZE_AT = dict.fromkeys(words("rand random random_sample"), 0) | dict.fromkeys(words("choice geometric poisson"), 1)
SIZE_AT |= dict.fromkeys(words("randint integers random_integers uniform binomial multinomial negative_binomial"), 2)
SIZE_AT |= {"hypergeometric": 3, "rvs": 9}

#: Their results hold nothing that can change, and they call nothing back.
SCALAR = words(
    """abs all any bin bool callable chr float format hasattr hash hex id input int isinstance issubclass len ord pow
    print range repr round str randint randrange random uniform getrandbits Fraction Decimal count index join
    lower upper strip startswith endswith"""
)
#: They give an element of their first argument, or one of the others.
PICKING = words("choice max min next get pop popleft setdefault heappop getattr vars asarray reshape ravel")
#: They keep their arguments or hand them on, and do not look into them.
KEEPING = words(
    """append appendleft insert dict SimpleNamespace partial setattr add_argument set_defaults field vectorize"""
)
#: They look no deeper than their arguments' elements.
SHALLOW = KEEPING | words("len list tuple enumerate zip reversed iter next isinstance type getattr hasattr get items")
AVERAGING = words("mean fmean average nanmean median describe hist histogram histplot value_counts percentile")
#: What they give follows the order of their arguments' elements, or does not.
IN_ORDER = words(
    """list tuple dict enumerate zip iter map filter join fromkeys extend deque array fromiter Counter OrderedDict str
    reduce chain from_iterable product permutations combinations combinations_with_replacement accumulate cycle
    islice pop"""
)
ORDERLESS = words("sorted set frozenset len sum fsum min max any all")
#: The functions of trueodds that read a model, and run it on copies of its variables.
QUESTIONS = words("odds best explain check fit tune")
#: Functions that change their first argument.
CHANGING = words(
    """shuffle heappush heappop heapify heapreplace heappushpop insort insort_left insort_right setattr delattr setitem
    delitem iadd isub imul ior iconcat put place putmask copyto fill_diagonal at"""
)
#: Methods that leave their object as it is. Any other is taken to change it.
READING = frozenset(name for name in (*dir(str), *dir(frozenset), *dir(float)) if name[0] != "_") - {
    "partition"
} | words(
    """get items keys values most_common elements total sum mean std var min max any all argmax argmin argsort cumsum
    tolist astype reshape flatten ravel dot round nonzero item head describe to_dict to_csv plot hist exists
    _replace _asdict __subclasses__"""
)
WRITING = re.compile(
    r"(posix|nt|os)\.(remove|unlink|rename|replace|system|popen)|(shutil|subprocess)\..*|numpy\.save.*"
    r"|.*\.(write_text|write_bytes|unlink|to_csv|to_json)"
)
#: A value of the type that each of these gives.
LIKE = {"input": "", "str": "", "format": "", "int": 2, "len": 2, "float": 0.5, "randint": 2, "random": 0.5}
EXITS = words("exit quit sys.exit os._exit SystemExit")
#: These tend the process, which is ours, and so are not called.
IGNORED = re.compile(
    r"time\.sleep|breakpoint|sys\.set\w+|gc\..*|locale\.setlocale|signal\.pause|_signal\.\w+|numpy\.(seterr|set_print.*)"
    r"|logging\.(basicConfig|disable|config\..*|.*addHandler)|(posix|nt)\.(nice|umask|close|dup2|write|abort|_exit)"
)
#: These need the frame of their caller.
DIRECT = words("globals locals vars dir super namedtuple NamedTuple make_dataclass Enum IntEnum Flag TypeVar")

#: Libraries that only show things.
SHOWING = words(
    """matplotlib pylab mpl_toolkits seaborn plotly bokeh pygal tabulate prettytable rich colorama termcolor IPython
    turtle winsound progressbar loguru"""
)
#: These run code that they are given as text.
TIMING = words("timeit cProfile profile pdb")
#: These would open windows, or wait for threads that are never started.
NEVER_IMPORTED = TIMING | words(
    "tkinter turtle curses pygame antigravity threading multiprocessing concurrent queue asyncio resource"
)
_ON_DEMAND = words("ctypes readline winsound")


def is_imported_at_once(package: str) -> bool:
    """Any other library is imported only if the trial turns out to need it."""
    is_standard = package in sys.stdlib_module_names and package not in NEVER_IMPORTED | _ON_DEMAND
    return is_standard or package in ("numpy", "trueodds")


def name_of(callee: Any) -> str:
    while type(callee) is partial:
        callee = callee.func
    function, owners = unbound(callee)
    owner = next(iter(owners), getattr(callee, "__self__", None))
    name = str(getattr(function, "__name__", type(function).__name__))
    if isinstance(owner, generator_types()):
        return f"random.{name}"
    if owners or isinstance(owner, type):
        kind = owner if isinstance(owner, type) else type(owner)
        return f"{kind.__module__}.{kind.__name__}.{name}"
    module = getattr(function, "__module__", None)
    return name if module in (None, "builtins", "io", "_io") else f"{module}.{name}"


@cache
def outside(name: str) -> str | None:
    """What makes this call differ from run to run, if anything."""
    if _CHANCE.fullmatch(name):
        return None if name.rpartition(".")[2] in _NO_DRAW else DRAW
    return PROMPT if _PROMPTS.fullmatch(name) else CLOCK if _CLOCKS.fullmatch(name) else None


def is_unordered(thing: Any) -> bool:
    """Whether it is a set whose order changes from run to run, as one of text or objects does."""
    is_set = isinstance(thing, Set) and type(thing).__name__ not in ("dict_keys", "dict_items")
    return is_set and len(thing) > 1 and not all(map(_is_numeric, thing))


def _is_numeric(item: Any) -> bool:
    return isinstance(item, Number) or (type(item) is tuple and all(map(_is_numeric, item)))
