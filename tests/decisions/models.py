from random import randint, random, randrange

from trueodds import choose


def duel():
    """The other side can halve your chance."""
    sabotage = choose("theirs", ["help", "hinder"]) == "hinder"
    return choose("mine", ["try", "quit"], sabotage=sabotage) == "try" and (not sabotage or random() < 0.5)


def pennies():
    return choose("theirs", ["heads", "tails"]) == choose("mine", ["heads", "tails"])


def stand_off(win=True, lose=False):
    """Whoever shoots first hits one time in three, and otherwise loses."""
    while True:
        for player in ("mine", "theirs"):
            if choose(player, ["pass", "shoot"]) == "shoot":
                return win if (randrange(3) == 0) == (player == "mine") else lose


def pot():
    """The total counts only if you win, and nobody is shown it."""
    coins = 0
    for _ in range(2):
        coins += randint(1, 2)
    if choose("mine", ["safe", "bold"]) == "safe":
        return 1
    return coins if choose("theirs", ["call", "fold"]) == "fold" or randrange(2) else 0


def push(power=1):
    total = 0
    while choose("move", ["roll", "hold"], total=total) == "roll":
        die = randint(1, 6)
        if die == 1:
            return 0
        total += die
    return total if power == 1 else total**power


def hoard():
    total = 0
    while choose("move", ["roll", "hold"], total=total) == "roll":
        total += randint(1, 2)
    return total


def ladder():
    level = spent = 0
    while level < 2:
        safe = choose("scroll", ["cheap", "safe"], level=level, spent=spent) == "safe"
        spent += 3 if safe else 2
        if randrange(2):
            level += 1
        elif not safe:
            level = 0
    return spent


def jackpot(far=10**6):
    """Giving up costs 5, and the game is free for whoever lasts to a try that no exploring gets to."""
    cost = tries = 0
    while choose("move", ["on", "stop"], tries=tries) == "on":
        tries, cost = tries + 1, cost + 1
        if tries == far:
            return 0
    return cost + 5


def patience():
    tries = 0
    while choose("move", ["on", "stop"], tries=tries) == "on":
        tries += 1
        if randrange(4) == 0:
            return randrange(3) > 0
    return False


def farm(boss=30):
    """Rats pay 1 gold a second, for as long as you like."""
    gold, seconds = boss, 10
    while choose("move", ["home", "rat"]) == "rat":
        gold, seconds = gold + 2, seconds + 2
    return {"gold": gold, "seconds": seconds}


def chest(keys=1):
    return {"gold": 10 * keys, "seconds": 1} if randrange(2) else {"gold": 0, "seconds": 9}


def forge(heat=1):
    risky = choose("way", ["careful", "risky"]) == "risky"
    return {"destroyed": heat * randint(0, 2 if risky else 1), "cost": 1 if risky else 5}


def drifting(prize=True, safe=None):
    """The walk comes home half the time, and otherwise never ends."""
    if safe is not None and choose("mine", ["walk", "stay"]) == "stay":
        return safe
    distance = 1
    while distance:
        distance += 1 if randrange(choose("step", [3, 4], distance=distance)) else -1
    return prize


def kept_waiting():
    while choose("theirs", ["wait", "go"]) == "wait":
        pass
    return {"gold": choose("mine", [1, 2]), "seconds": 1}


def back_and_forth():
    return {"gold": 1, "seconds": 1001 if randrange(2) else -1000}


def three_good_digs():
    digs = 0
    while True:
        digs += 1
        if randrange(4) == 0:
            return {"record": int(digs <= 3), "seconds": 5 + digs}
        if choose("move", ["dig", "reset"], digs=digs) == "reset":
            return {"record": 0, "seconds": 5 + digs}
