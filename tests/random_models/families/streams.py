"""A list or a string of draws is read in order."""

from random_models.templates import family

FAMILY = family(
    "summaries",
    "in order",
    share=5,
    BODY=(
        """
        flips = [$COIN for _ in range(5)]
        longest = run = 1
        for place in range(1, len(flips)):
            $STEP
            longest = max(longest, run)
        return longest, $OF_LIST
        """,
        """
        $TEXT
        return $OF_TEXT, $OF_TEXT
        """,
    ),
    STEP=(
        "run = run + 1 if flips[place] == flips[place - 1] else 1",
        "if flips[place]:\n    run += 1\nelse:\n    run = 0",
        "run = 0 if random() < (0.25 if run < 2 else 0.25 * run) else run + flips[place]",
        "run += flips[place] - flips[-place]",
        "if flips[place - 1 : place + 1] == [1, 0]:\n    break\nrun += 1",
    ),
    OF_LIST="""0  sum(flips)  flips[0]  flips == flips[::-1]  sum(a < b for a, b in zip(flips, flips[1:]))
        flips.count(1) $OP 2  sum([a - b * run for a, b in zip(flips, flips[1:])]) $OP 1""",
    TEXT=(
        "text = ''.join(choice('HT') for _ in range(5))",
        "text = ''.join(choices(('H', 'TH', ''), k=4))",
        "text = ''\nfor turn in range(4):\n    text += 'H' if $LUCK else 'T'",
        "text = 'T'\nfor turn in range(4):\n    if $LUCK:\n        text += 'H'",
        "text = '-'.join([choice('HT') for _ in range(3)])",
    ),
    PATTERN="'HH'  'HTH'  'T'  'THH'  'H-'",
    OF_TEXT="""$PATTERN in text  text.count($PATTERN)  text.endswith($PATTERN)  text.startswith($PATTERN)  len(text)
        max(map(len, text.split('T')))  text[-2:]  text[1:] == 'HTH'  text == text[::-1]
        text.find($PATTERN)  text[:1]""",
)
