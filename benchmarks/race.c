/* workloads.race() by hand: xoshiro256++ (Blackman and Vigna, 2019), one draw for each randrange(10). */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t s[4] = {0x9E3779B97F4A7C15u, 0xBF58476D1CE4E5B9u, 0x94D049BB133111EBu, 0x2545F4914F6CDD1Du};

static inline uint64_t rotated(uint64_t x, int k) { return x << k | x >> (64 - k); }

static inline uint64_t next(void) {
    uint64_t result = rotated(s[0] + s[3], 23) + s[0], shifted = s[1] << 17;
    s[2] ^= s[0], s[3] ^= s[1], s[1] ^= s[2], s[0] ^= s[3];
    s[2] ^= shifted, s[3] = rotated(s[3], 45);
    return result;
}

static inline int below(int count) { return (int)((unsigned __int128)next() * count >> 64); }

static inline int race(int threshold, int goal) {
    int big = 0, little = 0;
    while (big < goal && little < goal) {
        if (below(10) >= threshold)
            little += below(10) >= 6 ? 2 : 1;
        else
            big += below(10) >= 6 ? 2 : 1;
    }
    return little >= goal;
}

int main(int argc, char **argv) {
    long runs = argc > 1 ? atol(argv[1]) : 1000000, wins = 0;
    for (long run = 0; run < runs; run++) wins += race(8, 6);
    printf("%.12g\n", (double)wins / runs);
    return 0;
}
