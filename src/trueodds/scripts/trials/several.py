"""Tells apart the trials of a script that has several, as one does that compares two strategies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from trueodds.program.heap import SCALARS
from trueodds.scripts.running.plan import frozen
from trueodds.scripts.trials.trial import Found, Trial


def without_repeats(found: Sequence[Found]) -> list[Found]:
    """Trials that come to the same code on the same values are one."""
    kept: dict[object, Found] = {}
    for each in found:
        key: object = id(each)
        if isinstance(trial := each.trial, Trial) and len(found) > 1:
            values = {slot.name: frozen(value) for slot, value in trial.footprint.reads.items()}
            key = trial.target, repr(sorted(values.items())), repr(frozen(dict(trial.brief.params)))
        kept.setdefault(key, each)
    return list(kept.values())


def labels_of(found: Sequence[Found]) -> list[dict[str, Any]]:
    """The same names for each: the plain values that differ between them, and their places if those do."""
    own = [{name.strip("()"): value for name, value in it.activity.view.items()} for it in found]
    # Failing those, the arguments of the function that runs each may tell them apart.
    outer = [it.activity.around[-1].arguments if it.activity.around else {} for it in found]
    for views in (own, [arguments | view for arguments, view in zip(outer, own, strict=True)]):
        shared = [name for name in views[0] if all(type(view.get(name, ...)) in SCALARS for view in views)]
        names = [name for name in shared if len({view[name] for view in views}) > 1]
        labels = [{name: view[name] for name in names} for view in views]
        if len({tuple(it.values()) for it in labels}) == len(labels):
            return labels
    places = [_place(each) for each in found]
    counts, seen = Counter(zip(places, map(repr, labels), strict=True)), Counter[str]()
    for at, (place, label) in enumerate(zip(places, labels, strict=True)):
        seen[place] += 1
        labels[at] = {"trial": f"{place}, run {seen[place]}" if counts[place, repr(label)] > 1 else place} | label
    return labels


def _place(found: Found) -> str:
    site, target = found.activity.site, getattr(found.trial, "target", "")
    if target and not target.isdecimal():
        return f"{target}()"
    if site is None:
        return "the script"
    holders = [f" in {it.node.name}()" for it in site.functions[:1] if hasattr(it.node, "name")]
    return f"{getattr(site.node, 'name', 'line')} {site.span.line}{''.join(holders)}"


def sweep_text(values: Sequence[Any]) -> str | None:
    """As it would be typed."""
    if isinstance(values, range) and values.step == 1 and len(values) > 3:
        return f"{values[0]}..{values[-1]}"
    is_plain = all(type(it) in (int, float, bool) or (type(it) is str and it.isidentifier()) for it in values)
    return ",".join(dict.fromkeys(map(str, values))) if is_plain and len(set(values)) > 1 else None
