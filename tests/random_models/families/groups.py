"""Dice go into groups, queues and dicts whose order is read, and to the library's averages."""

from random_models.templates import family

FAMILY = family(
    "summaries",
    "in order",
    BODY=(
        """
        pool = $POOL
        $GROUP
        return $OF_GROUPS, $OF_GROUPS
        """,
        """
        pool = $POOL
        $TALLY
        return $OF_COUNTS
        """,
        """
        pool = $POOL
        last = deque($START)
        for x in pool:
            $QUEUE
        return $OF_QUEUE, $OF_QUEUE
        """,
        """
        import heapq, math, statistics
        pool = $POOL
        return $AVERAGE, $AVERAGE
        """,
        """
        pool = $POOL
        other = [$REROLL for x in pool]
        return $OF_BOTH, $OF_BOTH
        """,
    ),
    POOL="[$roll for _ in range(3)]  [$roll for _ in range(3)]  [x for x in [$roll, $roll, $roll] if x] + [$COIN]",
    GROUP=(
        "groups = defaultdict(list)\nfor x in pool:\n    groups[x % 2].append(x)",
        "groups = defaultdict(set)\nfor x in pool:\n    if x != 1:\n        groups[x % 2].add(x)",
        "groups = {}\nfor x in pool:\n    groups.setdefault(x % 2, []).append(x)",
        "groups = {}\nfor x in pool:\n    if x not in groups:\n        groups[x] = []\n    groups[x].append(1)",
        "groups = {0: [], 1: [2]}\nfor x in pool:\n    groups[x % 2].append(x)",
    ),
    OF_GROUPS="""len(groups)  sorted(len(x) for x in groups.values())  sum(groups[0])  1 in groups
        len(groups.get(1, ()))  [x for x in groups]  max(len(x) for x in groups.values())
        next((sum(x) for x in groups.values() if len(x) $OP 2), -1)""",
    TALLY=(
        "counts = Counter(pool)",
        "counts = Counter()\nfor x in pool:\n    counts[x] += 1",
        "counts = Counter({1: 1})\nfor x in pool:\n    if x $OP 1:\n        counts[x] += $K",
    ),
    OF_COUNTS="""counts.most_common($K)  counts.most_common()  max(counts, key=counts.get)  [x for x in counts.values()]
        sorted(counts, key=counts.get, reverse=True)  [x for x in pool if x == counts.most_common(1)[0][0]]
        min(pool, key=pool.count)  pool.index(max(pool))  max((n, x) for x, n in counts.items())""",
    START="[0], 2  maxlen=2  [1, 2]  pool",
    QUEUE=("last.append(x)", "last.appendleft(x)", "last.append(x)\nif x == 1:\n    last.popleft()"),
    OF_QUEUE="sum(last)  len(last)  last[0]  last[-1]  list(last)  last.count(1)  2 in last  last.pop()",
    AVERAGE="""statistics.median(pool)  statistics.median_low(pool)  statistics.mean(pool)  statistics.mode(pool)
        sorted(statistics.multimode(pool))  statistics.pvariance(pool)  math.prod(pool)  heapq.nlargest($K, pool)
        heapq.nsmallest($K, pool)  [sum(x) for x in zip(*[pool, pool[1:]])]""",
    REROLL="x or $COIN  x if x == pool[0] else $COIN  x + $COIN  x if x == max(pool) else $COIN",
    OF_BOTH="sum(pool)  sum(other)  other.count(1)  max(other)  len(set(other))  pool.count(0)  other[0] > 1",
)
