"""Collections meet drawn names, and the code tells few of those apart."""

from random_models.templates import family

FAMILY = family(
    "symmetry",
    share=6,
    BODY=(
        *[
            """
            seen = $START_SET
            repeats = 0
            $LOOP
                item = $ITEM
                $INTO_SET
            return repeats + $READ_SET
            """
        ]
        * 2,
        """
        seen = $START_LIST
        repeats = 0
        $LOOP
            item = $ITEM
            if item in seen:
                $AGAIN
            $INTO_LIST
        return repeats + $READ_LIST
        """,
        """
        seen = $START_DICT
        $LOOP
            item = $ITEM
            $INTO_DICT
        return $READ_DICT
        """,
        """
        seen = $START_SET
        for turn in range(2):
            pack = $PACK
            $OPEN
        return $READ_SET
        """,
        """
        drawer = $DRAWER
        seen = set()
        for turn in range($N):
            $TAKE
            if item in seen:
                return -turn
            seen.add(item)
        return $READ_SET + len(set(drawer))
        """,
        """
        have = $SETS
        for turn in range($N):
            $INTO_ONE
        return $READ_SETS
        """,
        *[
            """
            slots = $SLOTS
            for turn in range($N):
                $INTO_SLOT
            return $READ
            """
        ]
        * 2,
        """
        slots = $SLOTS
        for turn in range($N):
            $INTO_SLOT
        done = 0
        $SCAN
        return done
        """,
        """
        seen = dict.fromkeys($names, 0)
        for turn in range($N):
            seen[choice($KEYS)] += 1
        done = 0
        for item in $KEYS:
            if seen[item] $OP 1:
                $MARK
        return done
        """,
    ),
    names="(0, 1, 2)  (0, 1, 2)  (1, 2, 3)  ('a', 'b', 'c')  ((0, 1), (1, 0), (2, 2))  (0, 1, 2, 3)",
    ITEM=(
        *["choice($names)"] * 6,
        "choices($names[:3], (1, 1, 2))[0]",
        "choice($names[:2]) if $COIN else choice($names[1:])",
        "choice($names + $names[:1])",
        "randrange(3)",
        "randint(1, 3)",
        "randrange(2 + turn % 2) if $COIN else 0",
    ),
    START_SET="set()  set()  set()  set($names[:1])  {$names[1]}",
    INTO_SET=(
        "seen.add(item)",
        "if item in seen:\n    $AGAIN\nseen.add(item)",
        "if $COIN:\n    seen.add(item)",
        "if item in seen:\n    seen.remove(item)\nelse:\n    seen.add(item)",
        "seen ^= {item}",
        "seen.add(item)\nrepeats += item == $names[0]",
        "seen.add(item)\nseen.discard($ITEM)",
        "seen.add(item)\nif len(seen) < 2:\n    seen.add(choice([x for x in $names if x not in seen]))",
    ),
    READ_SET=(
        *["len(seen)"] * 4,
        "($names[0] in seen)",
        "(set($names[:2]) <= seen)",
        "len(seen & set($names[1:]))",
        "all(x in seen for x in $names[:2])",
        "sum(1 for x in $names if x not in seen)",
        "len([x for x in $names if x in seen][:1])",
        "(seen == set($names))",
    ),
    START_LIST="[]  []  [$names[0]]  list($names[:2])",
    AGAIN="repeats += 10  return -1  continue",
    INTO_LIST="seen.append(item)  seen.append(item)  seen += [item]",
    READ_LIST="len(seen)  len(set(seen))  seen.count($names[1])  (seen[:1] == seen[-1:])  (seen[0] == seen[-1])",
    START_DICT="{}  {}  Counter()  defaultdict(int)  dict.fromkeys($names, 0)  {$names[1]: 1}",
    INTO_DICT=(
        "seen[item] = seen.get(item, 0) + 1",
        "seen[item] = seen.get(item, 0) + $K",
        "seen[item] = $ROLL",
        "if seen.setdefault(item, turn) != turn:\n    del seen[item]",
    ),
    READ_DICT=(
        "len(seen)",
        "sorted(seen.values())",
        "max(seen.values(), default=0)",
        "2 in seen.values()",
        "any(n $OP 2 for n in seen.values())",
        "any(n $OP 2 for x, n in seen.items())",
        "sum(n for x, n in seen.items() if x != $names[0])",
        "all(seen[x] $OP 1 for x in $names)",
        "sum(seen.get(x, 0) $OP 1 for x in $names[:2])",
        "list(seen.values())",
    ),
    PACK="sample($names, 2)  choices($names, k=2)  [$ITEM, $ITEM]  sample($names, 3)  choices($names, k=3)",
    OPEN=(
        "seen.update(pack)",
        "seen |= set(pack)",
        "seen = seen | set(pack)",
        "for item in pack:\n    seen.add(item)",
        "for item in pack:\n    if item in seen:\n        seen.discard(item)\n    else:\n        seen.add(item)",
        "for item in pack:\n    if not seen:\n        seen.add(item)",
        "for item in pack:\n    if item != $names[0]:\n        seen.add(item)",
        "seen.add(pack[0])\nseen.discard(pack[1])",
    ),
    DRAWER="list($names) * 2  list($names + $names[:2])  list($names)",
    TAKE=(
        "item = drawer.pop(randrange(len(drawer)))",
        "item = choice(drawer)\ndrawer.remove(item)",
        "item = drawer[randrange(2)]\ndrawer.remove(item)",
        "item = choice(drawer)\ndrawer.append(item)",
    ),
    SETS="[set(), set()]  [set() for _ in range(2)]  [set(), {1}]  [set()] * 2  [{0}, {1}]",
    INTO_ONE=(
        "have[randrange(2)].add(randrange(2))",
        "at = randrange(2)\nitem = randrange(2)\nif item not in have[at]:\n    have[at].add(item)",
        "item = randrange(3)\nhave[turn % 2].add(item)\nhave[0].discard(item)",
        "item = randrange(2)\nfor held in have:\n    held ^= {item}",
        "held = have[randrange(2)]\nhave[randrange(2)].add(0)\nheld.add(len(held))",
    ),
    READ_SETS=(
        "any(len(held) == 2 for held in have)",
        "sum(len(held) for held in have)",
        "len(have[0])",
        "len(have[0] & have[1])",
        "any(1 in held for held in have)",
    ),
    KEYS="list(seen)  list(seen.keys())  $names",
    SCAN=(
        "for count in slots:\n    if count $OP 1:\n        $MARK",
        "for at in range(len(slots)):\n    if slots[at] $OP 1:\n        $MARK",
        "for count in slots:\n    if count == 0:\n        $MARK\n    elif count == 1:\n        $MARK",
        "for count in slots:\n    done += count $OP 1\ndone = done >= 2",
    ),
    MARK=("done = 1", "done = 1", "done = 2", "done += 1", "done = 1\nbreak", "done = 1 - done"),
    SLOTS="[0] * 3  [0, 0, 0]  [5, 1, 3]  [2, 2, 1]  [0] * 4  [$COIN, 1, 0]  [1]",
    INTO_SLOT=(
        "slots[randrange(3)] += $K",
        "slots[randrange(3)] -= 1",
        "slots[randrange(len(slots))] += 1\nslots.append($COIN)",
        "at = randrange(len(slots))\nslots.append(slots[at])\nslots[at] += 1",
        "slots[randrange(len(slots))] = 1",
        "at = randrange(3)\nnew = slots[at] + $K\nslots[at] = min(new, 4)",
        "at = randrange(3)\nold = slots[at]\nslots[at] = old + 1",
        "at = randrange(3)\nif slots[at] $OP 1:\n    slots[at] += 2",
        "at = randint(1, 3)\nif slots[at - 1] $OP 1:\n    slots[at - 1] += 2",
        "for at in sample(range(3), 2):\n    slots[at] += 1",
    ),
    READ=(
        "min(slots)  max(slots)  sum(slots)  sorted(slots)  0 in slots  slots.count(1)  sum(x * x for x in slots)"
        "  slots[0]  all(slots[at] $OP 1 for at in range(3))  slots == [1, 1, 0]  len(set(slots))"
    ),
)
