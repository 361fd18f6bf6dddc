/* The C baseline's kernels for one network, with NEURONS known to the compiler. */
#define main baseline_main
#include BASELINE
#undef main

#define FIXED(kernel)                                                                                      \
    __attribute__((flatten)) static void fixed_##kernel(int n, long steps, Vector a, Vector b, Vector c, \
                                                        Vector d, Vector e, Vector f) {                  \
        (void)n;                                                                                           \
        kernel(NEURONS, steps, a, b, c, d, e, f);                                                          \
    }
FIXED(by_rows)
FIXED(by_columns)

int main(void) {
    printf("%.2f\n", fmin(nanoseconds(fixed_by_rows, NEURONS, 1), nanoseconds(fixed_by_columns, NEURONS, 1)));
}
