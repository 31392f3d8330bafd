/* Whetstone, from the modules and weights of Curnow and Wichmann, "A synthetic benchmark" (1976).
 *
 * A pass is ten loops: one million Whetstone instructions, the size for which results are published. More loops mean
 * more passes. Longer modules would drive the values towards zero, and so change the work of a loop.
 * Modules 1, 5 and 10 have no weight. */
#include <math.h>
#include <tare.h>

enum { LOOPS_IN_A_PASS = 10 };
#define MODULE __attribute__((noipa)) static
#define TIMES(weight) for (int turn = 0; turn < (weight) * LOOPS_IN_A_PASS; turn++)
/* Keeps the compiler from working out an integer beforehand. It costs no instruction. */
#define OPAQUE(integer) __asm__ volatile("" : "+r"(integer))

typedef struct {
  double shrink, grow, two, array[4];
  int j, k, l;
} State;

static inline void mix(double *e, double first, double last, bool divide) {
  e[0] = (e[0] + e[1] + e[2] - e[3]) * first;
  e[1] = (e[0] + e[1] - e[2] + e[3]) * first;
  e[2] = (e[0] - e[1] + e[2] + e[3]) * first;
  double sum = -e[0] + e[1] + e[2] + e[3];
  e[3] = divide ? sum / last : sum * last;
}

MODULE double array_elements(State *s) {
  s->array[0] = 1;
  s->array[1] = s->array[2] = s->array[3] = -1;
  TIMES(12) mix(s->array, s->shrink, s->shrink, false);
  return s->array[0];
}

MODULE void mix_six_times(double *array, const State *s) {
  for (int i = 0; i < 6; i++) mix(array, s->shrink, s->two, true);
}

MODULE double array_as_parameter(State *s) {
  TIMES(14) mix_six_times(s->array, s);
  return s->array[3];
}

MODULE double conditional_jumps(State *s) {
  int j = 1;
  TIMES(345) {
    j = j == 1 ? 2 : 3;
    OPAQUE(j);
    j = j > 2 ? 0 : 1;
    OPAQUE(j);
    j = j < 1 ? 1 : 0;
    OPAQUE(j);
  }
  return s->j = j;
}

MODULE double integer_arithmetic(State *s) {
  int j = 1, k = 2, l = 3;
  volatile double *array = s->array;
  TIMES(210) {
    OPAQUE(j);
    OPAQUE(k);
    OPAQUE(l);
    j *= (k - j) * (l - k);
    k = l * k - (l - j) * k;
    l = (l - k) * (k + j);
    array[l - 2] = j + k + l;
    array[k - 2] = j * k * l;
  }
  s->j = j, s->k = k, s->l = l;
  return s->array[0];
}

static inline double turned(const State *s, double angle, double x, double y) {
  return s->shrink * atan(s->two * sin(angle) * cos(angle) / (cos(x + y) + cos(x - y) - 1));
}

MODULE double trigonometry(State *s) {
  double x = 0.5, y = 0.5;
  TIMES(32) {
    x = turned(s, x, x, y);
    y = turned(s, y, x, y);
  }
  return y;
}

MODULE void combine(const State *s, double x, double y, double *z) {
  x = s->shrink * (x + y);
  y = s->shrink * (x + y);
  *z = (x + y) / s->two;
}

MODULE double procedure_calls(State *s) {
  double z = 1;
  TIMES(899) combine(s, 1, 1, &z);
  return z;
}

MODULE void rotate(State *s) {
  s->array[s->j - 1] = s->array[s->k - 1];
  s->array[s->k - 1] = s->array[s->l - 1];
  s->array[s->l - 1] = s->array[s->j - 1];
}

MODULE double array_references(State *s) {
  s->j = s->array[0] = 1, s->k = s->array[1] = 2, s->l = s->array[2] = 3;
  TIMES(616) rotate(s);
  return s->array[0];
}

MODULE double standard_functions(State *s) {
  double x = 0.75;
  TIMES(93) x = sqrt(exp(log(x) / s->grow));
  return x;
}

/* Each with a value that the C version 1.2 prints for it after ten loops, to five digits. */
static const struct {
  double (*run)(State *);
  double reference;
} MODULES[] = {
    {array_elements, -6.8342e-02}, {array_as_parameter, -1.1031}, {conditional_jumps, 1}, {integer_arithmetic, 6},
    {trigonometry, 0.49039},       {procedure_calls, 0.99994},    {array_references, 3},  {standard_functions, 0.83467},
};
enum { COUNT = sizeof MODULES / sizeof *MODULES };

int main(int argc, char **argv) {
  long loops, matched = 0;
  read_arguments(argc, argv, "whetstone LOOPS", 1000000000000, 1, &loops);
  long passes = (loops + LOOPS_IN_A_PASS - 1) / LOOPS_IN_A_PASS;
  State state = {.shrink = 0.499975, .grow = 0.50025, .two = 2};

  double start = now();
  for (long pass = 0; pass < passes; pass++)
    for (int i = 0; i < COUNT; i++) matched += fabs(MODULES[i].run(&state) / MODULES[i].reference - 1) < 5e-5;
  double seconds = now() - start;

  char proof[100];
  snprintf(proof, sizeof proof, "%ld of %ld module results as published", matched, passes * COUNT);
  printf("{\"loops\": %ld, \"seconds\": %.9f, ", passes * LOOPS_IN_A_PASS, seconds);
  return conclude(matched == passes * COUNT, proof);
}
