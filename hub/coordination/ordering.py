"""The order of steps that depend on each other. Nothing recurses, so a chain may be of any length."""

from collections.abc import Collection, Iterator, Mapping

# Each step, with the steps that it depends on. Those are all keys too.
Needs = Mapping[str, Collection[str]]


def _dependents(needs: Needs) -> Needs:
    dependents: dict[str, list[str]] = {step: [] for step in needs}
    for step, needed in needs.items():
        for other in needed:
            dependents[other].append(step)
    return dependents


def waves(needs: Needs) -> list[list[str]]:
    """Each step is in the first wave that it can be in, in the order given. One that can never start is in none."""
    dependents, position = _dependents(needs), {step: number for number, step in enumerate(needs)}
    waiting = {step: len(needed) for step, needed in needs.items()}
    found, wave = [], [step for step in needs if not waiting[step]]
    while wave:
        found.append(wave)
        freed = []
        for step in wave:
            for dependent in dependents[step]:
                waiting[dependent] -= 1
                if not waiting[dependent]:
                    freed.append(dependent)
        wave = sorted(freed, key=position.__getitem__)
    return found


def _depth_first(links: Needs, start: str, seen: set[str]) -> Iterator[str]:
    """What can be reached from `start` and has not been seen, each step after those that it leads to."""
    path = [] if start in seen else [(start, iter(links[start]))]
    seen.add(start)
    while path:
        for step in path[-1][1]:
            if step not in seen:
                seen.add(step)
                path.append((step, iter(links[step])))
                break
        else:
            yield path.pop()[0]


def cycles(needs: Needs) -> dict[str, str]:
    """For each step on a cycle, a dependency that leads back to it. This is Kosaraju's algorithm."""
    seen: set[str] = set()
    finished = [step for start in needs for step in _depth_first(needs, start, seen)]
    dependents, found = _dependents(needs), {}
    seen.clear()
    for start in reversed(finished):
        component = set(_depth_first(dependents, start, seen))
        for step in component:
            if (back := next((other for other in needs[step] if other in component), None)) is not None:
                found[step] = back
    return found
