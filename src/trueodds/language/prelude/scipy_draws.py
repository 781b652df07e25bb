"""The `rvs` of SciPy's everyday distributions. Each is made of the draws of `numpy.random` that it equals."""

from typing import Any

import numpy

from trueodds.language.intrinsics import refuse
from trueodds.language.prelude import draws, numpy_draws
from trueodds.program.numpy_arguments import scipy_form

FAMILIES = ("binom", "bernoulli", "geom", "nbinom", "poisson", "randint", "hypergeom", "uniform", "norm")


def binom(n: Any, p: Any, loc: Any = 0, size: Any = None, random_state: Any = None) -> Any:
    return _shifted("binom", numpy_draws.one_binomial, (n, p), loc, size, random_state)


def bernoulli(p: Any, loc: Any = 0, size: Any = None, random_state: Any = None) -> Any:
    return _shifted("bernoulli", lambda its: draws.successes(1, its[0]), (p,), loc, size, random_state)


def geom(p: Any, loc: Any = 0, size: Any = None, random_state: Any = None) -> Any:
    return _shifted("geom", numpy_draws.one_geometric, (p,), loc, size, random_state)


def nbinom(n: Any, p: Any, loc: Any = 0, size: Any = None, random_state: Any = None) -> Any:
    return _shifted("nbinom", numpy_draws.one_negative_binomial, (n, p), loc, size, random_state)


def poisson(mu: Any, loc: Any = 0, size: Any = None, random_state: Any = None) -> Any:
    return _shifted("poisson", numpy_draws.one_poisson, (mu,), loc, size, random_state)


def randint(low: Any, high: Any, loc: Any = 0, size: Any = None, random_state: Any = None) -> Any:
    return _shifted("randint", _one_integer, (low, high), loc, size, random_state)


def hypergeom(M: Any, n: Any, N: Any, loc: Any = 0, size: Any = None, random_state: Any = None) -> Any:  # noqa: N803
    return _shifted("hypergeom", _one_hypergeometric, (M, n, N), loc, size, random_state)


def uniform(loc: Any = 0, scale: Any = 1, size: Any = None, random_state: Any = None) -> Any:
    kind, shape = _form("uniform", (loc, scale), size, random_state)
    drawn = numpy_draws.uniforms((kind, shape), loc, loc + scale if shape is None else numpy.add(loc, scale))
    return drawn * kind(1) if shape is None else drawn


def norm(loc: Any = 0, scale: Any = 1, size: Any = None, random_state: Any = None) -> Any:
    return numpy_draws.each(_form("norm", (loc, scale), size, random_state), numpy_draws.one_normal, (loc, scale))


def _one_integer(given: Any) -> Any:
    return draws.randrange(None, int(given[0]), int(given[1]))


def _one_hypergeometric(given: Any) -> Any:
    return numpy_draws.one_hypergeometric((given[1], given[0] - given[1], given[2]))


def _form(name: str, given: Any, size: Any, random_state: Any) -> Any:
    if random_state is not None and not isinstance(random_state, (numpy.random.RandomState, numpy.random.Generator)):
        draws.seed(None, random_state)
    return scipy_form(name, given, size)


def _shifted(name: str, one: Any, given: Any, loc: Any, size: Any, random_state: Any) -> Any:
    if type(loc) is not int:
        refuse("A SciPy draw has a `loc` that is no plain integer.", "Add it to the result yourself.")
    return numpy_draws.each(_form(name, given, size, random_state), lambda its: one(its) + loc, given)


def freezing(function: Any, /, *args: Any, **keywords: Any) -> Any:
    return Frozen(function, args, keywords)


def frozen_rvs(function: Any, args: Any, keywords: Any, size: Any = None, random_state: Any = None) -> Any:
    return function(*args, **keywords, size=size, random_state=random_state)


class Frozen:
    """A distribution that was given its arguments inside the model."""

    def __init__(self, function: Any, args: Any, keywords: Any) -> None:
        self._function, self._args, self._keywords = function, args, keywords

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        return frozen_rvs(self._function, self._args, self._keywords, size, random_state)

    @property
    def pmf(self) -> Any:
        refuse("Only rvs() of a SciPy distribution can be followed.", "Work the figure out before the model.")

    pdf = logpmf = logpdf = cdf = logcdf = sf = logsf = ppf = isf = interval = support = expect = entropy = pmf
    mean = median = var = std = stats = moment = a = b = args = kwds = dist = random_state = pmf
