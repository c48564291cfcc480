// Day 55: Autotuning
//
// The best shape for day 54's tiles depends on the card and on the matrices. So compile several,
// time them here and now, and keep the winner. The last few per cent lie in how the registers are
// used, and in how a is laid out.
//
// Builds on: 21, 23, 52, 54
// Target: 0.95
// Sweep: 256 512 1024 2048 4096 4097 8192 8192x8192x64 64x8192x8192 256x256x32768
// Not counted: tuned
// Counted kernel: multiply_pipelined
// Small run: --size 33x67x35
// Build: nvcc -O3 -arch=native -Icommon days/055-matmul-autotuned/matmul_autotuned.cu -lcublas

#include <map>
#include <memory>
#include <tuple>

#include "baselines/matmul.cuh"
#include "common.cuh"
#include "kernels/sgemm.cuh"
#include "kernels/transpose.cuh"
#include "problems/matmul.hpp"

using namespace cuda100;
using namespace cuda100::kernels;

// The order of a patch's multiply-adds. A snake turns back at each end, so that every multiply-add
// shares an operand with the one before, and the SM need not fetch that register again.
enum class Order { kRows, kSnakeAlongRows, kSnakeDownColumns };

// In place of day 53's Patch. Registers lie in two banks, odd and even, and an instruction that
// fetches all three operands from one bank takes an extra cycle.
template <typename T, Order kOrder>
struct TunedPatch {
  float sums[T::kPatchRows][T::kPatchCols] = {};

  __device__ void add(const Fragments<T>& fragments) {
    constexpr bool kDown = kOrder == Order::kSnakeDownColumns;
    constexpr unsigned kLength = kDown ? T::kPatchRows : T::kPatchCols;
    float a[T::kPatchRows], b[T::kPatchCols];
    memcpy(a, fragments.a, sizeof a);
    memcpy(b, fragments.b, sizeof b);
#pragma unroll
    for (unsigned i = 0; i < T::kPatchRows * T::kPatchCols; ++i) {
      const unsigned line = i / kLength;
      const bool is_backwards = kOrder != Order::kRows && line % 2 == 1;
      const unsigned along = is_backwards ? kLength - 1 - i % kLength : i % kLength;
      const unsigned row = kDown ? along : line;
      const unsigned col = kDown ? line : along;
      sums[row][col] += a[row] * b[col];
    }
  }

  // A float4 is stored from four registers in a row, which would tie each sum to the bank of the
  // value of b that it meets. Adding zero makes new values to store, and so leaves the compiler
  // free to place the sums. It may not drop the addition, because -0 + 0 is +0.
  template <bool kVector>
  __device__ void store(Matrix<kVector, float> c, size_t tile_row, size_t tile_col,
                        Place place) const {
    Patch<T> copy;
#pragma unroll
    for (unsigned row = 0; row < T::kPatchRows; ++row) {
#pragma unroll
      for (unsigned j = 0; j < T::kPatchCols / 4; ++j) {
        const float* const four = &sums[row][4 * j];
        copy.sums[row][j] =
            make_float4(four[0] + 0.0f, four[1] + 0.0f, four[2] + 0.0f, four[3] + 0.0f);
      }
    }
    copy.store(c, tile_row, tile_col, place);
  }
};

// The tiling T, for an a that is stored by columns. It gives day 54's kernel another Copier.
template <typename T>
struct ByColumns : T {};

// A row of either tile is now a run of memory, and comes 16 bytes at a time. A thread serves one
// value of k, so it needs one pointer into each matrix. No tile may hang over an edge of c.
template <typename T>
class kernels::Copier<ByColumns<T>, /*kVector=*/true> {
 public:
  __device__ Copier(Matrix<true, const float> a, Matrix<true, const float> b, size_t tile_row,
                    size_t tile_col)
      : a_(a.data + own_k() * a.rows + tile_row + own_place()),
        b_(b.data + own_k() * b.cols + tile_col + own_place()),
        a_pitch_(a.rows),
        b_pitch_(b.cols) {}

  __device__ void start(Tiles<ByColumns<T>>& tiles, unsigned depth = T::kDepth) {
    const int bytes = depth == T::kDepth || own_k() < depth ? 16 : 0;
#pragma unroll
    for (unsigned skip = 0; skip < T::kRows; skip += 4 * kThreadsForEachK)
      ptx::cp_async<16>(&tiles.a[own_k()][own_place() + skip], a_ + skip, bytes);
#pragma unroll
    for (unsigned skip = 0; skip < T::kCols; skip += 4 * kThreadsForEachK)
      ptx::cp_async<16>(&tiles.b[own_k()][own_place() + skip], b_ + skip, bytes);
    a_ += depth * a_pitch_;
    b_ += depth * b_pitch_;
  }

 private:
  static constexpr unsigned kThreadsForEachK = T::kThreads / T::kDepth;
  static_assert(T::kRows % (4 * kThreadsForEachK) == 0 && T::kCols % (4 * kThreadsForEachK) == 0);
  __device__ static unsigned own_k() { return threadIdx.x / kThreadsForEachK; }
  __device__ static unsigned own_place() { return threadIdx.x % kThreadsForEachK * 4; }

  const float *a_, *b_;
  size_t a_pitch_, b_pitch_;
};

using Square = Tiling<128, 128, 16, 8, 8>;  // Day 54's.
using Large = Tiling<128, 256, 16, 8, 16>;
constexpr unsigned kStages = 3;

template <typename T, Order kOrder = Order::kSnakeAlongRows>
Job prepare_direct(const float* a, const float* b, float* c, size_t m, size_t n, size_t k,
                   Env env) {
  constexpr auto kLaunch = kPipelined<T, kStages, /*kAhead=*/true, TunedPatch<T, kOrder>>;
  return [=] { kLaunch(a, b, c, m, n, k, env); };
}

// Only the allocation is done beforehand. The job, which is what gets timed, includes the
// transpose. Where that Copier will not do, or memory is short, a stays as it is.
template <typename T>
Job prepare_transposed(const float* a, const float* b, float* c, size_t m, size_t n, size_t k,
                       Env env) {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  CHECK_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
  const bool whole_tiles = m > 0 && n > 0 && m % T::kRows == 0 && n % T::kCols == 0;
  if (!whole_tiles || !fits_float4(b) || !fits_float4(c) ||
      m * k * sizeof(float) > free_bytes / 2) {
    return prepare_direct<T>(a, b, c, m, n, k, env);
  }

  using U = ByColumns<T>;
  using Sums = TunedPatch<U, Order::kSnakeAlongRows>;
  constexpr auto kKernel = multiply_pipelined<U, kStages, /*kAhead=*/true, Sums, /*kVector=*/true>;
  constexpr size_t kBytes = kStages * sizeof(Tiles<U>);
  allow_shared_bytes(kKernel, kBytes);
  const unsigned across = blocks_for(n, T::kCols);
  const unsigned blocks = blocks_for(ceil_div(m, T::kRows) * across, 1);
  const auto columns = std::make_shared<DeviceBuffer<float>>(m * k);
  return [=] {
    transpose::launch_quads(a, columns->data(), m, k, env);
    kKernel<<<blocks, T::kThreads, kBytes, env.stream>>>({columns->data(), m, k}, {b, k, n},
                                                         {c, m, n}, across);
    CHECK_CUDA(cudaGetLastError());
  };
}

using Prepare = Job(const float* a, const float* b, float* c, size_t m, size_t n, size_t k, Env);

// One compiled choice of the shapes.
struct Candidate {
  std::string name;
  Prepare* prepare;
  size_t tile_rows, tile_cols;
  size_t shared_bytes;
};

template <typename T>
Candidate candidate(Prepare* prepare = prepare_direct<T>, const char* remark = "") {
  return {printed("%ux%ux%u, %ux%u%s", T::kRows, T::kCols, T::kDepth, T::kPatchRows, T::kPatchCols,
                  remark),
          prepare, T::kRows, T::kCols, kStages * sizeof(Tiles<T>)};
}

// The search space, smallest first, less what this card has no room for. Each entry costs seconds
// to compile.
std::vector<Candidate> candidates() {
  const Candidate all[] = {candidate<Tiling<32, 32, 32, 4, 4>>(),
                           candidate<Tiling<64, 64, 16, 4, 4>>(),
                           candidate<Tiling<128, 64, 16, 8, 8>>(),
                           candidate<Square>(),
                           candidate<Square>(prepare_transposed<Square>, ", a transposed"),
                           candidate<Large>(prepare_direct<Large, Order::kSnakeDownColumns>)};
  std::vector<Candidate> usable;
  for (const Candidate& each : all) {
    if (each.shared_bytes <= device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) {
      usable.push_back(each);
    }
  }
  return usable;
}

// Times the candidates on the real arrays, with the course's own timer but less patience. A tile
// with twice the rows or columns that c has would mostly multiply padding, and is not tried.
Prepare* search(const float* a, const float* b, float* c, size_t m, size_t n, size_t k, Env env) {
  std::vector<Prepare*> tried;
  std::vector<Job> jobs;
  for (const Candidate& each : candidates()) {
    if (!jobs.empty() && (each.tile_rows >= 2 * m || each.tile_cols >= 2 * n)) continue;
    tried.push_back(each.prepare);
    jobs.push_back(each.prepare(a, b, c, m, n, k, env));
  }
  if (jobs.size() == 1) return tried[0];
  const std::vector<Timing> timings =
      time_jobs(jobs, env.stream, {/*warm_up_rounds=*/1, /*least_rounds=*/2, /*budget_ms=*/20});
  const auto is_quicker = [](const Timing& x, const Timing& y) {
    return x.median_ms < y.median_ms;
  };
  return tried[std::min_element(timings.begin(), timings.end(), is_quicker) - timings.begin()];
}

// A search costs many products, so it is made outside the timing, and once for each case. The key
// holds all that the answer depends on: the card, the shape, and whether float4s can be used.
Job prepare_tuned(const float* a, const float* b, float* c, size_t m, size_t n, size_t k, Env env) {
  static std::map<std::tuple<int, Shape, bool>, Prepare*> winners;
  int device = 0;
  CHECK_CUDA(cudaGetDevice(&device));
  const bool aligned = fits_float4(a) && fits_float4(b) && fits_float4(c);
  Prepare*& winner = winners[{device, Shape{m, n, k}, aligned}];
  if (winner == nullptr) winner = search(a, b, c, m, n, k, env);
  return winner(a, b, c, m, n, k, env);
}

Table compare_candidates(Trial& trial) {
  Table table{"candidates", "Each candidate at three sizes, in GFLOP/s", {"tile, patch"}};
  const std::vector<Candidate> all = candidates();
  for (const Candidate& each : all) table.rows.push_back({each.name});
  const auto add_column = [&](Trial& sized) {
    table.columns.push_back(describe(sized.size()));
    for (size_t i = 0; i < all.size(); ++i) {
      const Timing timing = sized.measure(prepared<Matmul>(all[i].name, all[i].prepare));
      table.rows[i].push_back(fixed(timing.rate(Matmul::work(sized.size()).flops)));
    }
  };
  for (const size_t divisor : {16, 4}) {
    Shape size = trial.size();
    for (size_t& extent : size) extent = std::min<size_t>(extent, 4096) / divisor;
    Trial smaller(trial.spec(), size);
    add_column(smaller);
  }
  add_column(trial);
  return table;
}

Variants<Matmul> Matmul::variants() {
  return {prepared<Matmul>("free-registers", prepare_direct<Square, Order::kRows>),
          prepared<Matmul>("snake", prepare_direct<Square>),
          prepared<Matmul>("a-transposed", prepare_transposed<Square>),
          prepared<Matmul>("tuned", prepare_tuned)};
}

int main(int argc, char** argv) {
  return Lesson<Matmul>(/*day=*/55, /*default_size=*/{4096, 4096, 4096})
      .against(cublas_matmul())
      .showing(compare_candidates)
      .run(argc, argv);
}
