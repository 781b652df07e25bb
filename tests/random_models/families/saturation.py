"""A tally that only grows, alone or in a container, is only compared with constants."""

from random_models.templates import family

FAMILY = family(
    "saturation",
    share=6,
    BODY=(
        """
        hits = $K
        $TURNS
            $GAIN
        return $ON_HITS
        """,
        """
        hits = misses = 0
        $TURNS
            if $LUCK:
                hits += $K
            else:
                misses += 1
            if misses $OP $K:
                $THEN
        return $ON_HITS
        """,
        *[
            """
            me = $tally
            you = $tally
            $TURNS
                if $COIN:
                    me[$slot] += 1
                else:
                    you[$slot] += $K
            return $ON_TALLIES
            """
        ]
        * 2,
        """
        grid = $GRID
        $TURNS
            grid[$COIN][0] += 1
        return $ON_GRID
        """,
        """
        log = $LOG
        $TURNS
            log[$COIN] += 1
        return $ON_LOG
        """,
    ),
    TURNS="$LOOP  for turn in range(3):  for turn in range(4):",
    GAIN=("hits += $COIN", "if $LUCK:\n    hits += $K", "hits = hits + randrange(3)", "hits += $LUCK"),
    THEN="break  hits += 1  return hits  misses = 0",
    ON_HITS="hits $OP $K  hits $OP $K  not hits  5 if hits else 7  hits if hits > 1 else -1  0 < hits < 3",
    tally="[0, 0]  [0, $K]  [0, $K]  [$K, 1]  {0: 0, 1: $K}",
    GRID="[[0, 1], [0, 0]]  [[0]] + [[$K]]  [[0, 0] for _ in range(2)]  {0: [0], 1: [1]}",
    ON_GRID="grid[0][0] $OP $K  grid[-1][-1] > 0  0 in grid[1]  any(grid[0])  grid[1][:1][0] > 1  max(grid)[-1] > 0",
    LOG="{0: 0, 1: 1}  {0: 0, 1: 0, 5: 0}  dict.fromkeys((0, 1), 0)  [0] * 1 + [1] * 2  [0, 0]",
    ON_LOG="""list(log)  all(log[x] > 0 for x in log)  [x for x, n in log.items() if n > 1]  0 in log.values()  3 in log
        [n for x, n in log.items() if x]  list(log.keys())  list(log.values())[0] > 1  ($COIN + 2) in log""",
    slot="0  0  0  $COIN",
    ON_TALLIES="""me[0] $OP $K  me[1] $OP $K  (me[1] > 0, you[0] > 0)  not me[1]  1 in me  all(me)  max(me) > 1
        5 if you[1] else me[1] > 1""",
)
