#include "problems/matmul.hpp"

#include "tests/support/huge.hpp"

using namespace cuda100;

// Sizes are m x n x k. The simulator's time goes by tiles times steps, however empty they are, so
// a case has either several tiles, of up to 128x256, or many steps.

TEST_CASE("matmul: empty matrices, and k = 0, which gives zeros") {
  check_sizes<Matmul>({{0, 0, 0}, {0, 4, 4}, {4, 0, 4}, {4, 4, 0}, {5, 3, 0}});
}

TEST_CASE("matmul: widths that are multiples of 4, round the edges of a tile") {
  check_sizes<Matmul>({{1, 4, 4}, {63, 60, 28}, {64, 68, 32}, {129, 260, 8}});
}

TEST_CASE("matmul: widths that are not") {
  check_sizes<Matmul>({{1, 1, 1}, {31, 33, 1}, {8, 6, 16}, {8, 8, 18}, {131, 3, 2}, {65, 259, 17}});
}

// Steps are of 16 or 32, and a ring has three stages. A fourth step is the first to reuse one.
TEST_CASE("matmul: enough steps to fill a pipeline, and to go round it") {
  check_sizes<Matmul>({{4, 4, 48}, {5, 8, 100}, {3, 5, 97}});
}

TEST_CASE("matmul: whole tiles, which may have a kernel of their own, at any k") {
  check_sizes<Matmul>({{128, 128, 0}, {256, 128, 19}, {4, 128, 4}});
}

TEST_CASE("matmul: misaligned arrays") { check_misaligned<Matmul>({9, 12, 8}); }

TEST_CASE("matmul: 33x17 ones times 17x65 ones") {
  check_exactly<Matmul>({filled({33, 17}, 1), filled({17, 65}, 1)});
}

TEST_CASE("matmul: no bit of a float is dropped") {
  check_exactly<Matmul>({filled({8, 4}, 0.5f), filled({4, 8}, 0.25f)});
  check_exactly<Matmul>({filled({8, 1}, 1 + 0x1p-23f), filled({1, 8}, 1)});  // TF32 would give 1.
}

TEST_CASE("matmul: a NaN or an infinity stays in its row or column") {
  for (const size_t side : {7, 8}) {
    Array a = filled({side, side}, 1);
    Array b = a;
    a.values[side] = kNan;
    b.values[2] = kInfinity;
    check_inputs<Matmul>({a, b});
  }
}

TEST_CASE("matmul: many tiles, a long k, and more than 65,535 tiles each way", "[large]") {
  skip_on_simulator();
  check_misaligned<Matmul>({128, 256, 100});
  check_sizes<Matmul>({{384, 256, 389}, {128, 384, 16}, {256, 256, 33}});
  check_sizes<Matmul>(
      {{500, 617, 389}, {512, 512, 512}, {4, 4, 200'004}, {4'200'001, 4, 4}, {3, 4'200'001, 2}});
}

TEST_CASE("matmul: indices past 32 bits in each matrix", "[huge]") {
  skip_on_simulator();
  for (const size_t small : {3, 4}) {  // Rows that are and are not aligned.
    const size_t big = 65536;
    const size_t bigger = (huge_count(1.1) / big + 4) / 4 * 4;
    for (const Shape& size :
         {Shape{big, bigger, small}, Shape{bigger, small, big}, Shape{small, bigger, big}}) {
      const size_t m = size[0];
      const size_t n = size[1];
      const size_t k = size[2];
      check_huge<Matmul>(size, {{{0, 2}, {m * k - 1, 3}}, {{0, 7}, {k * n - 1, 5}}},
                         {{0, 14}, {m * n - 2, 0}, {m * n - 1, 15}});
    }
  }
}
