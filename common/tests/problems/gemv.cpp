#include "problems/gemv.hpp"

#include "tests/support/huge.hpp"
#include "tests/support/launches.hpp"

using namespace cuda100;

// Sizes are rows x columns.

TEST_CASE("gemv: no rows, and no columns, which gives zeros") {
  check_sizes<Gemv>({{0, 0}, {0, 4}, {5, 0}});
}

TEST_CASE("gemv: widths that are multiples of 4, round a warp's and a block's trip") {
  check_sizes<Gemv>(
      {{1, 4}, {33, 124}, {4, 128}, {5, 132}, {2, 1028}, {3, 4092}, {2, 4096}, {3, 16'388}});
}

TEST_CASE("gemv: widths that are not") {
  check_sizes<Gemv>({{1, 1}, {2, 3}, {7, 31}, {17, 33}, {257, 2}, {9, 255}, {3, 1025}, {2, 7919}});
}

TEST_CASE("gemv: misaligned arrays") {
  check_misaligned<Gemv>({5, 132});
  check_misaligned<Gemv>({3, 4100});
}

TEST_CASE("gemv: widths at which a row may get more threads") {
  check_sizes<Gemv>({{35, 24}, {35, 127}, {35, 128}, {5, 4095}, {5, 4096}, {5, 4097}});
}

TEST_CASE("gemv: the last variant starts no more threads than a matrix has elements") {
  skip_without_gpu();
  for (const Shape& size : {Shape{256, 4}, Shape{256, 24}, Shape{32, 128}, Shape{4, 4096}}) {
    Trial trial(spec_of<Gemv>(), size);
    const Solution last = Gemv::variants().back();
    REQUIRE(trial.check(last) == "");
    const size_t threads = threads_started(trial.job(last), trial.env().stream);
    INFO("size " << describe(size));
    CHECK(threads > 0);
    CHECK(threads <= element_count(size));
  }
}

TEST_CASE("gemv: no bit of a float is dropped") {
  check_exactly<Gemv>({filled({3, 20}, 0.5f), filled({20}, 0.25f)});
  check_exactly<Gemv>({filled({3, 1}, 1 + 0x1p-23f), filled({1}, 1)});
  check_exactly<Gemv>({filled({3, 100}, -0x1p-149f), filled({100}, 1)});
  check_exactly<Gemv>({filled({3, 4096}, -0x1p-149f), filled({4096}, 1)});
  Array one_hot = filled({4096}, 0);
  one_hot.values.back() = 1;
  check_exactly<Gemv>({filled({3, 4096}, 1 + 0x1p-23f), one_hot});
}

TEST_CASE("gemv: a NaN or an infinity stays in its row") {
  for (const size_t cols : {7, 8, 4100}) {
    Array a = filled({7, cols}, 1);
    a.values[cols] = kNan;
    a.values[4 * cols - 1] = kInfinity;  // A load clamped to the row's end, times 0, is NaN.
    check_inputs<Gemv>({a, filled({cols}, 1)});
  }
}

TEST_CASE("gemv: an infinity in x reaches every row") {
  for (const size_t cols : {7, 8, 4100}) {
    Array x = filled({cols}, 1);
    x.values.back() = kInfinity;
    check_inputs<Gemv>({filled({3, cols}, -2), x});
  }
}

TEST_CASE("gemv: very tall and very wide", "[large]") {
  skip_on_simulator();
  check_sizes<Gemv>({{1031, 4100}, {2'200'001, 4}, {2'200'001, 1}, {3, 400'004}, {2, 400'003}});
}

TEST_CASE("gemv: indices past 32 bits", "[huge]") {
  skip_on_simulator();
  for (const size_t cols : {16'387, 16'388}) {  // Rows that are not and are aligned.
    const size_t rows = huge_count(1.01) / cols + 2;
    check_huge<Gemv>({rows, cols}, {{{0, 2}, {rows * cols - 1, 3}}, {{0, 7}, {cols - 1, 5}}},
                     {{0, 14}, {rows - 2, 0}, {rows - 1, 15}});
  }
}
