"""The built-in games and calculators: ordinary models, each imported when it is first asked for."""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any

#: The module that holds each model. Its function has the model's name, with underscores.
_MODULES = {
    "chomp-race": "chomp_race",
    "sweet-surprise": "sweet_surprise",
    "game-guy-roulette": "game_guy_roulette",
    "lucky-7": "lucky_7",
    "magic-boxes": "magic_boxes",
    "game-guy": "game_guy",
    "dampe": "dampe",
    "dampe-run": "dampe_run",
    "fruit-spin": "fruit.spin",
    "fruit-hi-lo": "fruit.hi_lo",
    "fruit-machine": "fruit.machine",
    "fruit-session": "fruit.session",
    "drop": "drop",
    "drops": "drops",
    "pity": "pity",
    "collect": "collect",
}


class _BuiltIns(Mapping[str, Callable[..., Any]]):
    def __getitem__(self, name: str) -> Callable[..., Any]:
        module = import_module(f"{__name__}.{_MODULES[name]}")
        model: Callable[..., Any] = getattr(module, name.replace("-", "_"))
        return model

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


BUILT_INS: Mapping[str, Callable[..., Any]] = _BuiltIns()

#: What `report all` asks of a game, where that is not just its defaults.
PAGES: Mapping[str, Mapping[str, Any]] = {
    "chomp-race": {"words": ["multiplier=4,8,16,32,64"]},
    "sweet-surprise": {"words": ["coins=10,21,50,100,200,500"]},
    "dampe": {"words": ["method=reset,intended"]},
    "fruit-spin": {"words": ["rigged=false,true"]},
    "fruit-hi-lo": {"words": ["rigged=false,true"]},
    # Best play takes minutes to find in the first of these, and the second is too large to solve at all.
    "fruit-machine": {"words": ["refill=0.4..1:0.1"], "always": ["guess=collect"], "no_best": True},
    "fruit-session": {"always": ["guess=collect"], "runs": 5000, "seed": 1, "track": "credits"},
    "drop": {"words": ["rate=1/10,1/20,1/50,1/100,1/256,1/512"]},
    "pity": {"words": ["copies=1..3"]},
}
