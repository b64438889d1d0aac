/* The compact GA on OneMax, as a program that prints the line popsizer reads by default.
 *
 *   cc -O2 -o compact_ga examples/compact_ga.c
 *   popsizer size --command './compact_ga {length} {size} {seed}' --length 50
 */
#define _XOPEN_SOURCE 600
#include <stdio.h>
#include <stdlib.h>

#define LONGEST 10000

/* ones[i] of `size` imagined individuals have a one at position i. */
static int sample(char *bits, const long *ones, int length, long size) {
    int fitness = 0;
    for (int i = 0; i < length; i++) fitness += bits[i] = drand48() * size < ones[i];
    return fitness;
}

int main(int argc, char **argv) {
    static long ones[LONGEST];
    static char first[LONGEST], second[LONGEST];
    int length = argc == 4 ? atoi(argv[1]) : 0;
    long size = argc == 4 ? atol(argv[2]) : 0;
    if (length < 1 || length > LONGEST || size < 1) {
        fprintf(stderr, "usage: %s LENGTH SIZE SEED\n", argv[0]);
        return 2;
    }
    srand48(atol(argv[3]));
    for (int i = 0; i < length; i++) ones[i] = (size + (drand48() < 0.5)) / 2;

    long evaluations = 0;
    int success = 0, undecided = 1;
    while (!success && undecided) {
        int a = sample(first, ones, length, size), b = sample(second, ones, length, size);
        evaluations += 2;
        success = a == length || b == length;
        undecided = 0;
        for (int i = 0; i < length; i++) {
            ones[i] += a >= b ? first[i] - second[i] : second[i] - first[i];
            undecided += ones[i] > 0 && ones[i] < size;
        }
    }
    printf("{\"success\": %s, \"evaluations\": %ld}\n", success ? "true" : "false", evaluations);
    return 0;
}
