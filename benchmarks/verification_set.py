"""Three models of the Quantitative Verification Benchmark Set (qcomp.org), written anew as simulations."""

from random import random, randrange


def brp(chunks=64, retries=5):
    """Bounded retransmission (D'Argenio, Jeannet, Jensen and Larsen, 2001). Does the sender give up?"""
    for _ in range(chunks):
        failures = 0
        while random() < 0.02 or random() < 0.01:  # the chunk is lost, or its receipt is
            failures += 1
            if failures > retries:
                return True
    return False


def crowds(messages=6, members=15):
    """Crowds (Reiter and Rubin, 1998). Do spies get a message straight from its sender, member 0, more than once?"""
    caught = [0] * members
    for _ in range(messages):
        holder = 0
        while True:
            if random() < 0.091:
                caught[holder] += 1
                break
            holder = randrange(members)
            if random() >= 0.8:
                break
    return caught[0] > 1


def nand(wires=40, restorations=4):
    """NAND multiplexing (Norman, Parker, Kwiatkowska and Shukla, 2005). Are under a tenth of the outputs wrong?"""
    high = 0
    for stage in range(2 * restorations + 1):
        left = right = high
        high = 0
        for wire in range(wires):
            if stage == 0:
                x, y = random() < 0.9, random() < 0.9
            else:
                x, y = left > 0, randrange(wires - wire) < right
                left -= x
                right -= y
            output = not (x and y)
            if random() < 0.02:
                output = not output
            high += output
    return high < wires / 10
