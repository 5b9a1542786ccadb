// The hottest kinds of loop in translated code, with vectors of LANES words. Each prints its best time for one call.
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define WAVE 64
#define CHUNKS (WAVE / LANES)
#define SIZE 32
#define DEPTH 8
#define KEPT __attribute__((noinline))

typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef uint32_t Words __attribute__((vector_size(4 * LANES)));
typedef int32_t Integers __attribute__((vector_size(4 * LANES)));
typedef float HalfFloats __attribute__((vector_size(2 * LANES)));
typedef double Doubles __attribute__((vector_size(4 * LANES)));

float a[DEPTH][SIZE];
Floats b[DEPTH][SIZE / LANES], sums[SIZE][SIZE / LANES];
Words registers[16][CHUNKS], panels[8][CHUNKS];
Floats values[8][CHUNKS], results[8][CHUNKS];

// v_mfma_f32_32x32x8_f16 on unpacked factors, with eight sums in registers.
#define TILE_VECTORS (SIZE / LANES < 4 ? SIZE / LANES : 4)
#define TILE_ROWS (8 / TILE_VECTORS)
KEPT void product(void) {
  for (int row = 0; row < SIZE; row += TILE_ROWS)
    for (int column = 0; column < SIZE / LANES; column += TILE_VECTORS) {
      Floats tile[TILE_ROWS][TILE_VECTORS];
      for (int i = 0; i < TILE_ROWS; i++)
        for (int j = 0; j < TILE_VECTORS; j++) tile[i][j] = sums[row + i][column + j];
#pragma GCC unroll 1
      for (int k = 0; k < DEPTH; k++)
        for (int i = 0; i < TILE_ROWS; i++)
          for (int j = 0; j < TILE_VECTORS; j++) tile[i][j] += a[k][row + i] * b[k][column + j];
      for (int i = 0; i < TILE_ROWS; i++)
        for (int j = 0; j < TILE_VECTORS; j++) sums[row + i][column + j] = tile[i][j];
    }
}

static Words from_half(Words high_bits) {
  return (Words)((Floats)((Words)((Integers)high_bits >> 3) & 0x8fffe000) * 0x1p112f);
}

// Both factors of that product, from finite halves to floats.
KEPT void unpack(void) {
  for (int row = 0; row < 4; row++)
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
      panels[2 * row][chunk] = from_half(registers[row][chunk] << 16);
      panels[2 * row + 1][chunk] = from_half(registers[row][chunk]);
    }
}

static HalfFloats series(HalfFloats fraction) {
  Doubles x = __builtin_convertvector(fraction, Doubles), sum = x * 4.4e-10;
  for (int term = 11; term > 0; term--) sum = sum * x + 1.0 / term;
  return __builtin_convertvector(sum, HalfFloats);
}

// The steps of softmax for eight registers: a series in doubles, as for v_exp_f32, and Newton's division.
KEPT void floats(void) {
  for (int chunk = 0; chunk < CHUNKS; chunk++)
    for (int row = 0; row < 8; row++) {
      union {
        Floats whole;
        HalfFloats halves[2];
      } x = {values[row][chunk] * 1.44f};
      for (int half = 0; half < 2; half++) x.halves[half] = series(x.halves[half]);
      Floats total = values[0][chunk] + 2, inverse = 1 / total;
      inverse += inverse * (1 - total * inverse);
      Floats quotient = x.whole * inverse;
      for (int step = 0; step < 2; step++) quotient += inverse * (x.whole - total * quotient);
      results[row][chunk] = quotient;
    }
}

static Words rotated(Words word, int bits) { return word >> bits | word << (32 - bits); }

// Shifts, sums and logic on values that stay in registers.
KEPT void integers(void) {
  for (int chunk = 0; chunk < CHUNKS; chunk++) {
    Words x = registers[0][chunk], y = registers[1][chunk];
    for (int row = 2; row < 16; row++) {
      Words next = (rotated(x, 6) ^ rotated(x, 11)) + (x & y) + registers[row][chunk];
      y = x;
      x = next;
    }
    panels[0][chunk] = x;
  }
}

static void measure(const char *name, void (*loop)(void)) {
  enum { ROUNDS = 50, CALLS = 10000 };
  double best = 1e9;
  for (int round = 0; round < ROUNDS; round++) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int call = 0; call < CALLS; call++) {
      loop();
      __asm__ volatile("" ::: "memory");
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    double nanoseconds = ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / CALLS;
    if (nanoseconds < best) best = nanoseconds;
  }
  printf("%s %f\n", name, best);
}

int main(void) {
  measure("product", product);
  measure("unpack", unpack);
  measure("floats", floats);
  measure("integers", integers);
}
