"""Calls of each library function that the prelude stands in for. A word in braces is filled from the pool of that name.

In a pool, what stands before `;;` is ordinary, and is picked more often than the odd or wrong values after it.
"""

import sys

from trueodds.language.prelude import affordable, draws, iteration, iterators, numpy_calls, numpy_draws, scipy_draws
from trueodds.language.prelude.numpy_draws import Generator, RandomState

POOLS = {
    "int": "0; 1; 2; 3; 4 ;; -1; -3; True; False; 2.0; 1.5; None; '2'; np.int64(2); np.uint8(3); Fraction(2); [2]",
    "top": "2; 3; 5 ;; 0; -2; True; 4.0; 2.5; None; np.int8(4); np.uint8(255)",
    "near": "np.uint8(253); np.int8(125); np.int64(1) ;; 253; True; 125.0",
    "limit": "np.uint8(255); np.uint8(254); np.int8(127) ;; 255; 256; 127",
    "step": "1; 2; -1; -2 ;; 0; True; 1.0; np.int8(2); None",
    "k": "0; 1; 2 ;; 3; 4; -1; True; 1.0; 2.0; None; np.int64(2)",
    "real": "0; 1; 3; 0.5; 2.5 ;; -1; True; Fraction(3, 2); np.float64(2); np.int64(2); None; '1'; Decimal(2)",
    "p": "0.25; 0.5; 0.75 ;; 0; 1; 1.0; -0.1; 1.1; True; Fraction(1, 4); np.float64(0.75); float('nan'); None",
    "three": "[1, 2, 3]; (5, 5, 6); 'abc'; range(3) ;; []; (); [7]; {0: 'a', 1: 'b', 2: 'c'}; {4: 1}; b'abc'; 3; "
    "None; bytearray(b'abc'); deque([1, 2, 3]); np.array([1, 2, 3]); [1, 'a', 2.5]; [(1, 2), (3, 4), (5, 6)]; {1}",
    "weights": "[1, 2, 3]; (0, 1, 1); [0.1, 0.2, 0.7]; None; (w for w in [1, 2, 5]); range(3) ;; [1, 2]; []; "
    "[0, 0, 0]; [-1, 0, 0]; [1, float('inf'), 1]; [1, float('nan'), 1]; [Fraction(1, 3), 1, 1]; [Decimal(1)] * 3; 2; "
    "'abc'; [True, False, True]; np.array([1, 2, 3]); np.array([True, True, True]); {1: 0, 2: 0, 4: 0}; [1, None, 1]",
    "totals": "[1, 2, 3]; (0, 1, 1); [0.1, 0.2, 0.7]; range(3) ;; [1, 2]; []; [0, 0, 0]; [1, 2, float('inf')]; 2; "
    "None; [Fraction(1, 3), 1, 1]; [Decimal(1)] * 3; 'abc'; np.array([1, 2, 3]); {1: 0, 2: 0, 4: 0}; [3, 2, -1]",
    "counts": "[1, 2, 1]; (0, 3, 1); (n for n in [2, 1, 1]); [10**12, 10**12, 1] ;; [2, -1, 2]; [-1, 2, 1]; "
    "[3, 1, -2]; [0, 0, 0]; [-1, 0, 0]; [1, 2]; []; [1.0, 1, 1]; [True, True, False]; np.array([1, 2, 1]); 3",
    "size": "None; None; 1; 2 ;; 0; (); (1, 2); (2, 0); [2]; -1; 2.0; True; np.int64(2)",
    "bound": "0; 1; 2; 3 ;; -2; True; 2.7; None; np.uint8(2); [1, 2]; np.array([2, 3]); [[2], [3]]; np.array(2); []",
    "dtype": "int; bool; np.int64; np.uint8 ;; np.bool_; 'int8'; 'bool'; np.dtype('int16'); float; 'nothing'",
    "float": "np.float64; np.float32; float ;; 'float32'; int; np.float16",
    "edge": "0; 1; 3; 0.5 ;; -1; True; [0, 1]; np.array([1.0, 2.0]); np.float32(2); Fraction(1, 2); 'a'",
    "tries": "0; 1; 2; 3 ;; -1; True; 2.0; 2.5; np.int64(2); [1, 2]; None",
    "chance": "0.25; 0.5; 0.75 ;; 0; 1; -0.1; 1.1; [0.25, 0.5]; np.float32(0.5); float('nan'); Fraction(1, 4)",
    "urn": "3; [1, 2, 3]; ('a', 'b', 'c'); range(3); np.array([1.5, 2.5, 3.5]) ;; 0; -1; []; 3.0; True; np.uint8(3); "
    "'abc'; [1, 'a', 2.5]; [(1, 2), (3, 4), (5, 6)]; [None, 1, 2]; [True, False, True]; [(1,), (2, 3), 4]; np.array(3)",
    "shares": "None; None; [0.2, 0.3, 0.5]; (0, 0.5, 0.5) ;; [0.33333333] * 3; [0.333] * 3; [1, 2, 3]; [1, 0, 0]; "
    "[0.5, 0.5]; [1.5, -0.5, 0]; [Fraction(1, 3)] * 3; np.array([0.1, 0.2, 0.7], np.float32); [float('nan')] * 3; 0.5",
    "pile": "[1, 2, 3]; [1, 1, 2]; np.array([1, 2, 3]); np.array([[1, 2], [3, 4], [5, 6]]) ;; []; (1,); (1, 2); 'a'; "
    "'ab'; 3; None; range(3); np.array([]); np.array(3); [[1], [2]]",
    "axis": "0 ;; 1; -1; 2; None; 0.0",
    "flag": "True; False ;; 0; 1; None; 'no'",
    "items": "[3, 1, 2]; (2, 2, 1, 0); range(4); (x for x in [1, 0, 2]) ;; []; ''; 'bab'; [1, 1.0, True]; "
    "{2: 0, 1: 0}; 5; None; [(1, 2), (0, 3)]; [1, 'a']; [0.5, float('nan'), 0.25]; deque([1, 2]); np.array([2, 1]); "
    "[[], [1]]; b'ab'",
    "listed": "[3, 1, 2]; (2, 2, 1); range(3) ;; []; 'ba'; {2: 0, 1: 0}; 5; None; deque([1, 2]); np.array([2, 1]); {1}",
    "lazy": "[3, 1, 2]; (2, 2, 1, 0); [0, 0]; [0.1] * 10 ;; []; 'bab'; [1, 1.0, True]; [(1, 2), (0, 3)]; [1, 'a']; "
    "[0.5, float('nan'), 0.25]; [[2], [1]]; [1e16, 1.0, -1e16]; np.array([200, 100], np.uint8); [np.True_, np.True_]",
    "one": "abs; str; (lambda x: x % 2); (lambda x: -x) ;; None; 5; len; (lambda x: 0); (lambda: 0); (lambda x: [x])",
    "two": "operator.add; max; (lambda a, b: a - b) ;; None; 5; divmod; (lambda a: a); (lambda a, b: None)",
    "value": "0; 1; 2 ;; None; ''; 1.0; 0.1; (); []; True; (1, 2); b''",
    "end": "None; 0; 1; 2; 3 ;; 9; -1; True; 2.0; '1'; np.uint8(2); 2**70",
}

#: Lazy results are read by `take`, which tells an error when one is made from an error when it is read.
CALLS = {
    draws.new_generator: ["random.Random().randrange(2)", "random.SystemRandom(None).randrange(2)"],
    draws.seed: ["random.seed()", "PLAIN.seed(None, 2)"],
    draws.random: ["int(random.random() * 3), type(PLAIN.random()).__name__"],
    draws.uniform: ["cut(random.uniform({real}, {real}))"],
    draws.randbelow: ["secrets.randbelow({int})"],
    draws.randrange: [
        "random.randrange({int})",
        "random.randrange({int}, {top}, {step})",
        "random.randrange({top}, step={step})",
        "random.randrange({near}, {limit}, 64)",
    ],
    draws.randint: ["random.randint({int}, {top})", "random.randint({near}, {limit}) // 64 + 200"],
    draws.getrandbits: ["random.getrandbits({int})"],
    draws.choice: ["random.choice({three})", "secrets.choice({three})"],
    draws.choices: [
        "random.choices({three}, k={k})",
        "random.choices({three}, {weights}, k={k})",
        "random.choices({three}, cum_weights={totals})",
        "random.choices('abc', [1, 1, 1], cum_weights={totals})",
    ],
    draws.sample: [
        "random.sample({three}, {k})",
        "random.sample({three}, {k}, counts={counts})",
        "[x // 51 for x in random.sample(range(101), min({k}, 2))]",
    ],
    draws.shuffle: ["changed({pile}, lambda x: random.shuffle(x))"],
    draws.binomialvariate: ["random.binomialvariate({int}, {p})"] * (sys.version_info >= (3, 12)),
    draws.gauss: ["sign(random.gauss({real}, {real}))", "sign(random.normalvariate(sigma={real}))"],
    draws.expovariate: ["sign(random.expovariate({real}))", "sign(random.expovariate())"],
    draws.triangular: ["sign(random.triangular({real}, {real}, {value}))"],
    draws.lognormvariate: ["sign(random.lognormvariate({real}, {real}))"],
    draws.betavariate: ["sign(2 * random.betavariate({real}, {real}))"],
    draws.gammavariate: ["sign(random.gammavariate({real}, {real}))"],
    numpy_draws.default_rng: ["np.random.default_rng().integers(2)"],
    numpy_draws.new_legacy_generator: ["np.random.RandomState(None).randint(2)"],
    numpy_draws.seed: ["np.random.seed()"],
    RandomState.seed: ["LEGACY.seed()"],
    RandomState.randint: [
        "np.random.randint({bound}, size={size})",
        "LEGACY.randint({bound}, {top}, {size}, {dtype})",
        "np.random.randint({near}, {limit}, dtype={dtype}) // 64",
    ],
    RandomState.random: ["cut(np.random.random({size}))", "cut(np.random.random_sample(size={size}))"],
    RandomState.rand: ["cut(np.random.rand())", "cut(np.random.rand({k}))", "cut(np.random.rand(1, {k}))"],
    RandomState.uniform: ["cut(np.random.uniform({edge}, {edge}, {size}))"],
    RandomState.binomial: ["np.random.binomial({tries}, {chance}, {size})"],
    RandomState.choice: ["np.random.choice({urn}, {size}, {flag}, {shares})"],
    RandomState.permutation: ["np.random.permutation({urn})"],
    RandomState.shuffle: ["changed({pile}, lambda x: np.random.shuffle(x))"],
    Generator.integers: [
        "RNG.integers({bound}, size={size}, endpoint={flag})",
        "RNG.integers({bound}, {top}, {size}, {dtype})",
        "RNG.integers({near}, {limit}, dtype={dtype}, endpoint={flag}) // 64",
    ],
    Generator.random: ["cut(RNG.random({size}, {float}))"],
    Generator.uniform: ["cut(RNG.uniform({edge}, {edge}, {size}))"],
    Generator.binomial: ["RNG.binomial({tries}, {chance}, {size})"],
    Generator.choice: [
        "RNG.choice({urn}, {size}, {flag}, {shares}, {axis}, {flag})",
        "RNG.choice({urn}, 2, False, shuffle=0)",
    ],
    **{
        getattr(kind, name): [template.replace("DRAW", f"{generator}.{name}")]
        for kind, generator in ((RandomState, "LEGACY"), (Generator, "RNG"))
        for name, template in {
            "exponential": "sign(DRAW({edge}))",
            "normal": "sign(DRAW({edge}, {edge}))",
            "poisson": "sign(DRAW({edge}))",
            "geometric": "sign(DRAW(0.4))",
            "negative_binomial": "sign(DRAW(2, 0.4))",
            "hypergeometric": "DRAW({tries}, {tries}, {tries}, {size})",
            "multinomial": "DRAW({tries}, [0.25, 0.25, 0.5])",
        }.items()
    },
    RandomState.randn: ["sign(LEGACY.randn())"],
    RandomState.random_integers: ["LEGACY.random_integers({top})", "LEGACY.random_integers(1, {top}, {size})"],
    numpy_calls.vectorize: ["np.vectorize(lambda n: random.randrange(n) / 2)([1, 3])"],
    numpy_calls.vectorized: ["np.vectorize(lambda n: random.randrange(n) / 2, otypes=[int])([[2], [3]])"],
    scipy_draws.bernoulli: ["stats.bernoulli.rvs({chance}, size={size})"],
    scipy_draws.binom: ["stats.binom.rvs({tries}, {chance}, loc=2)"],
    scipy_draws.randint: ["stats.randint.rvs({bound}, {top}, size={size})"],
    scipy_draws.hypergeom: ["stats.hypergeom.rvs(5, {tries}, {tries})"],
    scipy_draws.uniform: ["cut(stats.uniform.rvs({edge}, {edge}))"],
    scipy_draws.geom: ["sign(stats.geom.rvs(0.4))"],
    scipy_draws.nbinom: ["sign(stats.nbinom.rvs(2, 0.4))"],
    scipy_draws.poisson: ["sign(stats.poisson.rvs({edge}))"],
    scipy_draws.norm: ["sign(stats.norm.rvs({edge}, {edge}))"],
    **dict.fromkeys(
        (scipy_draws.freezing, scipy_draws.frozen_rvs, scipy_draws.Frozen.rvs),
        ("stats.binom(late(2), 0.25).rvs({size})",),
    ),
    Generator.permutation: ["RNG.permutation({urn}, {axis})"],
    Generator.shuffle: ["changed({pile}, lambda x: RNG.shuffle(x, {axis}))"],
    iteration.running_sum: ["sum(x for x in {lazy})", "sum((x for x in {lazy}), start={value})"],
    iteration.sum_from: ["sum((x for x in {lazy}), [])", "sum(([x] for x in {lazy}), start=[0])"],
    iteration.intersection: ["rest({lazy}, lambda it: sorted(set([1, 2]).intersection(it)))"],
    iteration.from_iter: ["rest({lazy}, lambda it: np.fromiter(it, float, 2).tolist())"],
    iteration.any_of: ["rest({lazy}, lambda it: any(it))"],
    iteration.all_of: ["rest({lazy}, lambda it: all(it))"],
    iteration.contains: ["rest({lazy}, lambda it: {value} in it)"],
    iteration.one_by_one: [
        "changed([1], lambda to: to.extend(x for x in {lazy} if x not in to))",
        "changed(deque([1], 3), lambda to: to.extendleft(x for x in {lazy}))",
        "changed(Counter(), lambda to: to.update(x for x in {lazy}))",
        "changed(dict(), lambda to: to.update(x for x in {lazy}))",
    ],
    iteration.least: ["min(x for x in {lazy})", "min({items}, key={one}, default={value})"],
    iteration.greatest: ["max((x for x in {lazy}), default={value})", "max({items}, key={one})"],
    iteration.least_argument: ["min({value}, {value}, 1, key={one})"],
    iteration.greatest_argument: ["max({value}, {value}, key={one})"],
    iteration.in_order: ["sorted((x for x in {lazy}), reverse={flag})", "sorted({items}, key={one}, reverse={flag})"],
    iteration.sort: [
        "changed(list({lazy}), lambda x: x.sort(key={one}, reverse={flag}))",
        "changed(list({lazy}), lambda x: x.sort(key=x.count))",
        "changed(list({lazy}), lambda x: x.sort(key=lambda item: x.append(1) or 0))",
    ],
    iteration.largest: ["heapq.nlargest({k}, {items}, key={one})"],
    iteration.smallest: ["heapq.nsmallest({k}, {items}, key={one})"],
    iteration.reduce: ["functools.reduce({two}, {items})", "functools.reduce({two}, {items}, initial={value})"],
    iteration.reduce_from: ["functools.reduce({two}, {items}, {value})"],
    iteration.partial: ["functools.partial({two}, {value})({int})", "functools.partial(round, ndigits={int})(25.5)"],
    iteration.each: ["take(lambda: iter({listed}))"],
    iteration.same: ["rest({lazy}, lambda it: next(iter(it), None))"],
    iteration.until: ["take(lambda: iter(list({lazy}).pop, {value}))", "take(lambda: iter({one}, 0))"],
    iteration.computed: [
        "take(lambda: itertools.product({listed}, repeat={k}))",
        "take(lambda: itertools.permutations({listed}, {k}))",
        "take(lambda: itertools.combinations({listed}, {k}))",
        "take(lambda: itertools.combinations_with_replacement({listed}, r={k}))",
        "take(lambda: itertools.zip_longest({listed}, {listed}, fillvalue={value}))",
        "take(lambda: itertools.compress({listed}, {listed}))",
        "take(lambda: zip({listed}, 'ab', 'cd', 'ef', strict={flag}))",
        "take(lambda: Counter(a={int}, b=1).elements())",
    ],
    iteration.numbered: ["take(lambda: enumerate({items}, {int}))"],
    iteration.backwards: ["take(lambda: reversed({listed}))"],
    iteration.zip_two: [
        "take(lambda: zip({items}, {items}, strict={flag}))",
        "rest({lazy}, lambda it: list(zip(it, 'a')))",
    ],
    iteration.zip_three: ["take(lambda: zip({items}, {items}, {items}, strict={flag}))"],
    iteration.map_one: ["take(lambda: map({one}, {items}))", "take(lambda: map(str, {items}, strict={flag}))"],
    iteration.map_two: [
        "take(lambda: map({two}, {items}, {items}))",
        "take(lambda: map(max, {items}, {items}, strict={flag}))",
    ],
    iterators.starmap: ["take(lambda: itertools.starmap({two}, [(1, 2), {value}]))"],
    iteration.kept: ["take(lambda: filter({one}, {items}))"],
    iterators.filterfalse: ["take(lambda: itertools.filterfalse({one}, {items}))"],
    iterators.count: ["take(lambda: itertools.count({real}, {step}))"],
    iterators.repeat: ["take(lambda: itertools.repeat({value}))", "take(lambda: itertools.repeat(1, times={int}))"],
    iterators.cycle: ["take(lambda: itertools.cycle({items}))"],
    iterators.chain_two: ["take(lambda: itertools.chain({items}, {items}))"],
    iterators.chain_all: ["take(lambda: itertools.chain({listed}, {listed}, 'a'))"],
    iterators.flattened: ["take(lambda: itertools.chain.from_iterable({items}))"],
    iteration.first_few: ["rest({lazy}, lambda it: list(itertools.islice(it, {end})))"],
    iteration.islice: [
        "take(lambda: itertools.islice({items}, {end}, {end}))",
        "rest({lazy}, lambda it: list(itertools.islice(it, {end}, {end}, {end})))",
    ],
    iterators.takewhile: ["take(lambda: itertools.takewhile({one}, {items}))"],
    iterators.dropwhile: ["take(lambda: itertools.dropwhile({one}, {items}))"],
    iterators.accumulate: ["take(lambda: itertools.accumulate({items}, {two}, initial={value}))"],
    iterators.pairwise: ["take(lambda: itertools.pairwise({items}))"],
}

#: These stand in only within `--of` and `--given`. Each is called by its own name, beside the real one.
IN_EXPRESSIONS = {
    affordable.power: ("operator.pow", "{real}, {int}"),
    affordable.shift: ("operator.lshift", "{int}, {int}"),
    affordable.repeat: ("operator.mul", "{value}, {int}"),
    affordable.power_or_remainder: ("pow", "{real}, {int}, {top}"),
    affordable.rounded: ("round", "{real}, {int}"),
    affordable.numbers: ("range", "{int}, {top}, {step}"),
    affordable.factorial: ("math.factorial", "{int}"),
    affordable.perm: ("math.perm", "{int}, {k}"),
    affordable.comb: ("math.comb", "{int}, {k}"),
}
