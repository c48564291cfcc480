// Day 57: A matrix times a vector
//
// Each element of the matrix is used once, for two FLOPs, so no tile can help: this is the
// memory-bound end of matrix multiplication. The whole task is to read the matrix at full speed.
//
// Builds on: 3, 8, 23, 30, 48, 56
// Bench: --size 16384x16384
// Sweep: 1572864x24 98304x384 9216x4096 6144x6144 16384x16384 24x1572864
// Target: 1.00
// Build: nvcc -O3 -arch=native -Icommon days/057-gemv/gemv.cu -lcublas

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "baselines/gemv.cuh"
#include "common.cuh"
#include "problems/gemv.hpp"

using namespace cuda100;
namespace cg = cooperative_groups;

constexpr unsigned kSimpleBlock = 128;  // The threads in a block of the first two kernels.

// Neighbouring lanes read addresses that are a whole row apart.
__global__ void multiply_by_threads(const float* a, const float* x, float* y, size_t rows,
                                    size_t cols) {
  const size_t row = size_t{blockIdx.x} * kSimpleBlock + threadIdx.x;
  if (row >= rows) return;
  float sum = 0.0f;
  for (size_t col = 0; col < cols; ++col) sum += a[row * cols + col] * x[col];
  y[row] = sum;
}

// A warp, or a team of its lanes, takes a row. Neighbouring lanes read neighbouring floats.
template <unsigned kLanes>
__global__ void multiply_by_teams(const float* a, const float* x, float* y, size_t rows,
                                  size_t cols) {
  const auto team = cg::tiled_partition<kLanes>(cg::this_thread_block());
  const size_t row = (size_t{blockIdx.x} * kSimpleBlock + threadIdx.x) / kLanes;
  const unsigned lane = threadIdx.x % kLanes;
  if (row >= rows) return;  // A team leaves whole, so no lane is missing from the sum.
  float sum = 0.0f;
  for (size_t col = lane; col < cols; col += kLanes) sum += a[row * cols + col] * x[col];
  sum = cg::reduce(team, sum, cg::plus<float>());
  if (lane == 0) y[row] = sum;
}

__device__ float warp_sum(float value) {
  return cg::reduce(cg::tiled_partition<kWarpSize>(cg::this_thread_block()), value,
                    cg::plus<float>());
}

// What there is to tune in the last kernel.
constexpr unsigned kBlockSize = 512;
constexpr unsigned kLoadsInFlight = 8;  // For each thread, from each row.
constexpr unsigned kRowsPerBlock = 2;   // They share each load of x.
static_assert(kBlockSize % kWarpSize == 0 && kRowsPerBlock <= kBlockSize);

__device__ float dot(float a, float b) { return a * b; }
__device__ float dot(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

// A whole block reads along its rows, each of which is `width` Pieces: floats or float4s.
// The 1 says that one block on an SM will do. Without it, the compiler saves registers by moving
// loads down to their uses.
template <typename Piece>
__global__ void __launch_bounds__(kBlockSize, 1)
    multiply_by_blocks(const Piece* a, const Piece* x, float* y, size_t rows, size_t width) {
  const size_t first_row = size_t{blockIdx.x} * kRowsPerBlock;
  float sums[kRowsPerBlock] = {};
  for (size_t first = threadIdx.x; first < width; first += kLoadsInFlight * kBlockSize) {
    // A warp stalls when it first uses a load, not when it issues one. So all loads come first.
    Piece a_pieces[kLoadsInFlight][kRowsPerBlock];
    Piece x_pieces[kLoadsInFlight];
#pragma unroll
    for (unsigned i = 0; i < kLoadsInFlight; ++i) {
      const size_t col = first + i * kBlockSize;
#pragma unroll
      for (unsigned r = 0; r < kRowsPerBlock; ++r) {
        // A streaming load: the caches are to drop this first, and so keep x, which all rows need.
        const size_t row = first_row + r;
        a_pieces[i][r] = row < rows && col < width ? __ldcs(&a[row * width + col]) : Piece{};
      }
      x_pieces[i] = col < width ? x[col] : Piece{};
    }
#pragma unroll
    for (unsigned i = 0; i < kLoadsInFlight; ++i) {
#pragma unroll
      for (unsigned r = 0; r < kRowsPerBlock; ++r) sums[r] += dot(a_pieces[i][r], x_pieces[i]);
    }
  }

  __shared__ float warp_totals[kBlockSize / kWarpSize][kRowsPerBlock];
#pragma unroll
  for (unsigned r = 0; r < kRowsPerBlock; ++r) {
    const float total = warp_sum(sums[r]);
    if (threadIdx.x % kWarpSize == 0) warp_totals[threadIdx.x / kWarpSize][r] = total;
  }
  __syncthreads();  // Thread r adds up what all the warps found for row r.
  if (threadIdx.x >= kRowsPerBlock || first_row + threadIdx.x >= rows) return;
  float total = 0.0f;
  for (const auto& of_warp : warp_totals) total += of_warp[threadIdx.x];
  y[first_row + threadIdx.x] = total;
}

void launch_threads(const float* a, const float* x, float* y, size_t rows, size_t cols, Env env) {
  const unsigned blocks = blocks_for(rows, kSimpleBlock);
  multiply_by_threads<<<blocks, kSimpleBlock, 0, env.stream>>>(a, x, y, rows, cols);
  CHECK_CUDA(cudaGetLastError());
}

template <unsigned kLanes>
void launch_teams(const float* a, const float* x, float* y, size_t rows, size_t cols, Env env) {
  const unsigned blocks = blocks_for(rows, kSimpleBlock / kLanes);
  multiply_by_teams<kLanes><<<blocks, kSimpleBlock, 0, env.stream>>>(a, x, y, rows, cols);
  CHECK_CUDA(cudaGetLastError());
}

template <typename Piece>
void launch_blocks(const float* a, const float* x, float* y, size_t rows, size_t cols, Env env) {
  multiply_by_blocks<<<blocks_for(rows, kRowsPerBlock), kBlockSize, 0, env.stream>>>(
      reinterpret_cast<const Piece*>(a), reinterpret_cast<const Piece*>(x), y, rows,
      cols * sizeof(float) / sizeof(Piece));
  CHECK_CUDA(cudaGetLastError());
}

// Every row starts on a multiple of 16 bytes only if the first does and the width is a multiple
// of 4. Other matrices are read by floats, which still coalesces.
void launch_float4(const float* a, const float* x, float* y, size_t rows, size_t cols, Env env) {
  const bool aligned = cols % 4 == 0 && fits_float4(a) && fits_float4(x);
  (aligned ? launch_blocks<float4> : launch_blocks<float>)(a, x, y, rows, cols, env);
}

// A row gets a warp only if it has four floats for every lane, and a block only if it has eight for
// every thread: its sum costs more, and few blocks fit on an SM.
void launch_by_width(const float* a, const float* x, float* y, size_t rows, size_t cols, Env env) {
  if (cols < 4 * size_t{kWarpSize}) return launch_teams<4>(a, x, y, rows, cols, env);
  if (cols < 8 * size_t{kBlockSize}) return launch_teams<kWarpSize>(a, x, y, rows, cols, env);
  launch_float4(a, x, y, rows, cols, env);
}

// Short rows leave most of a block's threads idle, and few rows leave most of the SMs idle.
Table compare_shapes(Trial& trial) {
  constexpr size_t kLongestSide = 6144;  // 151 MB: well beyond the L2 cache, yet quick to check.
  constexpr size_t kThinnest = 24;
  const size_t side =
      std::min(kLongestSide, static_cast<size_t>(std::sqrt(trial.inputs()[0].size())));

  std::vector<Solution> solutions{Variant<Gemv>("warp-per-row", launch_teams<kWarpSize>),
                                  Variant<Gemv>("blocks at any width", launch_float4),
                                  Variant<Gemv>("block-float4", launch_by_width)};
  if (cublas_gemv().is_available()) solutions.push_back(cublas_gemv());
  Table table{"shapes", "The same bytes in other shapes, in GB/s", {"rows x columns"}};
  for (const Solution& solution : solutions) table.columns.push_back(solution.name);

  for (const size_t cols : {side / 256, side / 16, side, side - 1, side * 16, side * 256}) {
    if (side < kThinnest || cols < kThinnest || side * side / cols < kThinnest) continue;
    const size_t rows = side * side / cols;
    Trial reshaped(trial.spec(), Shape{rows, cols}, /*seed=*/1, Data::kSmallIntegers);
    Table::Row& row = table.rows.emplace_back(Table::Row{printed("%zu x %zu", rows, cols)});
    for (const Solution& solution : solutions) row.push_back(fixed(reshaped.bandwidth(solution)));
  }
  return table;
}

Variants<Gemv> Gemv::variants() {
  return {{"thread-per-row", launch_threads},
          {"warp-per-row", launch_teams<kWarpSize>},
          {"block-float", launch_blocks<float>},
          {"block-float4", launch_by_width}};
}

int main(int argc, char** argv) {
  return Lesson<Gemv>(/*day=*/57, /*default_size=*/{8192, 8192})
      .against(cublas_gemv())
      .showing(compare_shapes)
      .run(argc, argv);
}
