"""Pools of dice are counted, sorted, filtered and set against one another."""

from random_models.templates import family

FAMILY = family(
    "summaries",
    "pools",
    share=10,
    BODY=(
        """
        pool = $POOL
        $CHANGE
        return $READ, $READ
        """,
        """
        pool = $POOL
        other = [$die for _ in range(2)]
        $AGAINST
        return $READ
        """,
        """
        pool = $POOL
        $TALLY
        return $OF_COUNTS
        """,
        """
        pool = $POOL
        score = $K
        for x in $WALKED:
            $SCORE
        return score, $READ
        """,
        """
        pool = $POOL
        $TALLY
        most, face, score = 0, 0, $K
        for x, n in counts.items():
            $BEST
        return most, face, score
        """,
        """
        score = 0
        $LOOP
            pool = [$COIN for _ in range(2)]
            score += $NUMBER
        return score
        """,
    ),
    DIE="$ROLL  $ROLL  $ROLL  max($COIN, $COIN)  choices((0, 1, 2), (3, 1, 2))[0]",
    POOL="""[$die for _ in range(3)]  [$die for _ in range(3)]  [$die, $die, $ROLL]  [$die for _ in range($COIN + 2)]
        choices((0, 1, 3), k=3)  [$COIN for _ in range(5)]  [$die for _ in range(2)] + [1]""",
    CHANGE=(
        *(
            "pass",
            "pass",
            "pool.sort()",
            "pool.sort(reverse=True)",
            "pool.remove(min(pool))",
            "pool = sorted(pool)[1:]",
        ),
        *("pool = [x for x in pool if x $OP 1]", "pool = [x for x in pool if pool.count(x) > 1]", "pool.append($COIN)"),
        *("pool = sorted(x for x in pool if x)[$CUT]", "pool = [x or $COIN for x in pool]", "pool = list(set(pool))"),
        *("pool.sort(key=lambda x: x % 2)", "pool = sorted(pool, key=pool.count)", "if 1 in pool:\n    pool.remove(1)"),
        *("pool = [x for x in pool if x][$CUT]", "pool[pool.index(max(pool))] = 0", "pool += [0] * pool.count(1)"),
        *("pool.pop(pool.index(max(pool)))", "pool[pool.index(min(pool))] = $COIN", "del pool[pool.index(pool[1])]"),
    ),
    CUT=":2  -2:  1:  :-1  1:2  -2:-1  ::-1  ::2",
    AGAINST=(
        "for x in other:\n    if x in pool:\n        pool.remove(x)",
        "pool = [x > y for x, y in zip(sorted(pool), sorted(other))]",
        "pool = [x for x in pool if x $OP max(other)]",
        "pool = [x $OP y for x in pool for y in other]",
        "pool = list((Counter(pool) $JOIN Counter(other)).values())",
        "pool = sorted(set(pool) $MEET set(other))",
        "pool = [set(pool) $OP set(other), Counter(pool) $OP Counter(other), set(pool).isdisjoint(other)]",
        "pool = pool + other",
    ),
    JOIN="&  |  -  +",
    MEET="&  |  -  ^",
    TALLY=(
        *("counts = Counter(pool)", "counts = Counter(pool)", "counts = {x: pool.count(x) for x in pool}"),
        "counts = {}\nfor x in pool:\n    counts[x] = counts.get(x, 0) + 1",
        "counts = {}\nfor x in pool:\n    if x in counts:\n        counts[x] += 1\n    else:\n        counts[x] = 1",
        "counts = {}\nfor x in pool:\n    if x not in counts:\n        counts[x] = 0\n    counts[x] += 1",
        "counts = Counter()\nfor x in pool:\n    counts[x] += 1",
        "counts = defaultdict(int)\nfor x in pool:\n    counts[x] += 1",
        "slots = [0] * 6\nfor x in pool:\n    slots[x] += 1\ncounts = dict(enumerate(slots))",
    ),
    OF_COUNTS="""max(counts.values())  sorted(counts.values())  len(counts)  2 in counts.values()  counts.get(1)
        sum(x * n for x, n in counts.items() if n > 1)  Counter(counts).most_common(1)[0][$PLACE]  list(counts)
        max(counts, key=counts.get)  [n for n in counts.values() if n > 1]  sorted(counts.items())  counts[1]
        sorted([n for n in counts.values() if n > 1])  len([x for x in counts if counts[x] == 1])
        max(counts.items(), key=lambda x: (x[1], x[0]))  max(counts.values()) $OP 2""",
    BEST=(
        "if (n, x) $OP (most, face):\n    most, face = n, x",
        "if n > most or (n == most and x $OP face):\n    most, face = n, x\nscore += n * x",
        "if n $OP most:\n    most, face = n, x",
        "if n > most:\n    most, face = n, most\nelif n > face:\n    face = n",
        "if x > face:\n    face = x\n    score += 1",
        "if x > face:\n    score += x - face\n    face = x",
        "score *= n + x\nmost = most or n > 1",
        "if n $OP 2:\n    face = x",
        "if n $OP 2:\n    return x, n",
        "if n $OP 2:\n    break",
        "if n == 1:\n    return 1\nif x == 1:\n    return 2",
        "most += 1\nif most == 2:\n    face = x",
    ),
    WALKED="pool  pool  sorted(pool)  Counter(pool).values()  Counter(pool)  sorted(set(pool))  [x for x in pool if x]",
    SCORE=(
        *("score += x", "if x $OP 1:\n    score += 2", "if x > score:\n    score = x", "score = min(score, x)"),
        *(
            "if x == 1:\n    score += 1\nelif x == 2:\n    score -= 1",
            "if x == 2:\n    return -1",
            "score = score * 2 + x",
        ),
        *("if x == 1:\n    break\nscore += x", "score += pool.count(x)", "if pool.count(x) > 1:\n    score = x"),
    ),
    PLACE="0  -1  1",
    NUMBER="sum(pool)  len(set(pool))  pool.count(1)  max(pool, default=-1)  len(pool)  sum(sorted(pool)[$CUT])",
    READ="""$NUMBER  $NUMBER  $NUMBER  min(pool)  sorted(pool)[$PLACE]  sorted(pool)  tuple(sorted(pool))  2 in pool
        pool[$PLACE]  any(x $OP 1 for x in pool)  all(pool)  sorted(pool) == [0, 1, 1]  sum(x / 2 for x in pool)
        max((x for x in pool if x != 1), default=0)  {0, 1} <= set(pool)  list(pool)
        $PAIRS(pool[i] $SAME pool[j] for i in range(len(pool)) for j in range(i))  min(pool.count(x) for x in range(3))
        $PAIRS(x $SAME pool[0] for x in pool)  sorted(Counter(pool).values()) == [1, 2]  list(range(min(pool), 2))
        any(pool[i] in pool[:i] for i in range(len(pool)))  max(pool.count(x) for x in pool)""",
    PAIRS="any  all  sum",
    SAME="==  ==  !=  <",
)
