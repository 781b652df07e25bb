"""What the layers under the public functions take."""

from trueodds.analysis.study import Study
from trueodds.host import Host
from trueodds.request import Odds
from trueodds.request.questions import request_for


def request(model, params=None, **how):
    return request_for(Odds(), model, params, **how)


def study(model, params=None, **how):
    return Study.of_request(request(model, params, **how), Host())
