// Day 34: Stream compaction
//
// Keep the values that pass a test, and close the gaps. A value's new place is the number of values
// kept before it: a scan of yeses and noes, which a warp can do with one ballot.
//
// Builds on: 28, 31, 33
// Bench: --size 268435456
// Target: 1.00
// Build: nvcc -O3 -arch=native -Icommon days/034-compaction/compaction.cu

#include "baselines/compact.cuh"
#include "common.cuh"
#include "kernels/scan.cuh"
#include "problems/compact.hpp"

using namespace cuda100;
using kernels::kAllLanes;
using kernels::kLineWords;
using kernels::Search;
using kernels::Word;

constexpr unsigned kBlockSize = 256;
constexpr unsigned kWarps = kBlockSize / kWarpSize;

// As on day 33, we want many blocks on an SM. A sixth would spill more than it gains.
#if __CUDA_ARCH__ >= 800
constexpr unsigned kBlocksPerSm = 5;
#else
constexpr unsigned kBlocksPerSm = 4;
#endif

// How many of the lanes before this one have their bit set.
__device__ unsigned count_before(unsigned votes) {
  return __popc(votes & ((1u << threadIdx.x % kWarpSize) - 1));
}

// Each warp reserves room with one atomic. Nothing is lost, but the warps' pieces land in the order
// in which the warps arrive.
__global__ void keep_as_they_come(const float* values, float* kept, Word* kept_count, size_t count,
                                  float threshold) {
  const size_t index = size_t{blockIdx.x} * kBlockSize + threadIdx.x;
  const float value = index < count ? values[index] : threshold;  // Which is not above itself.
  const unsigned votes = __ballot_sync(kAllLanes, value > threshold);
  Word place = 0;
  if (threadIdx.x % kWarpSize == 0 && votes != 0) place = atomicAdd(kept_count, __popc(votes));
  place = __shfl_sync(kAllLanes, place, 0);
  if (value > threshold) kept[place + count_before(votes)] = value;
}

// A warp takes kRows rows of 32 values. It counts what it will keep, learns from day 33's look-back
// where that goes, and then writes it there, row by row.
template <unsigned kRows>
__global__ void __launch_bounds__(kBlockSize, kBlocksPerSm)
    keep_in_order(const float* values, float* kept, size_t* kept_count, size_t count,
                  float threshold, size_t ahead, Word* board) {
  constexpr unsigned kTile = kRows * kBlockSize;
  const unsigned tile = kernels::take_tile(board);
  const size_t start = size_t{tile} * kTile + threadIdx.x / kWarpSize * kRows * kWarpSize;
  const size_t first = start + threadIdx.x % kWarpSize;

  float held[kRows];
  if (start + kRows * kWarpSize <= count) {  // The usual case needs no guards.
#pragma unroll
    for (unsigned row = 0; row < kRows; ++row) held[row] = values[first + row * kWarpSize];
  } else {
#pragma unroll
    for (unsigned row = 0; row < kRows; ++row) {
      const size_t index = first + row * kWarpSize;
      held[row] = index < count ? values[index] : threshold;
    }
  }
  if (ahead > 0) kernels::prefetch_tile(values, size_t{tile} * kTile + ahead, kTile, count);

  unsigned own_count = 0;
#pragma unroll
  for (unsigned row = 0; row < kRows; ++row) own_count += held[row] > threshold;
  const unsigned warp_count = __shfl_sync(kAllLanes, kernels::warp_scan(own_count), kWarpSize - 1);

  const size_t before = kernels::sum_before_warp<size_t, kWarps, Search::kLookBack, kLineWords>(
      board + 1, tile, warp_count);
  if (tile == gridDim.x - 1 && threadIdx.x == kBlockSize - 1) *kept_count = before + warp_count;

  float* const target = kept + before;
  unsigned written = 0;
#pragma unroll
  for (unsigned row = 0; row < kRows; ++row) {
    const unsigned votes = __ballot_sync(kAllLanes, held[row] > threshold);
    if (held[row] > threshold) target[written + count_before(votes)] = held[row];
    written += __popc(votes);
  }
}

void launch_as_they_come(const float* values, float* kept, size_t* kept_count, size_t count,
                         float threshold, Env env) {
  Word* const counter = env.workspace_as<Word>();
  CHECK_CUDA(cudaMemsetAsync(counter, 0, sizeof(Word), env.stream));
  keep_as_they_come<<<blocks_for(count, kBlockSize), kBlockSize, 0, env.stream>>>(
      values, kept, counter, count, threshold);
  CHECK_CUDA(cudaGetLastError());
  CHECK_CUDA(cudaMemcpyAsync(kept_count, counter, sizeof(Word), cudaMemcpyDefault, env.stream));
}

template <unsigned kRows, bool kPrefetch>
void launch_in_order(const float* values, float* kept, size_t* kept_count, size_t count,
                     float threshold, Env env) {
  const unsigned tiles = blocks_for(count, kRows * kBlockSize);
  const size_t ahead = kPrefetch ? kernels::prefetch_distance<float>() : 0;
  Word* const board = env.workspace_as<Word>();
  CHECK_CUDA(cudaMemsetAsync(board, 0, (1 + tiles * kLineWords) * sizeof(Word), env.stream));
  keep_in_order<kRows><<<tiles, kBlockSize, 0, env.stream>>>(values, kept, kept_count, count,
                                                             threshold, ahead, board);
  CHECK_CUDA(cudaGetLastError());
}

// The generated values lie evenly between -1 and 1.
Table sweep_share_kept(Trial& trial) {
  const size_t count = std::min<size_t>(trial.size()[0], 1 << 25);
  Table table{"shares", printed("Keeping more and more of %zu values", count), {"kept", "ms"}};
  for (const double threshold : {0.98, 0.5, 0.0, -1.0}) {
    Trial share(trial.spec(), {count}, /*seed=*/1, Data::kUniform, {threshold});
    const Timing timing = share.measure(Compact::variants().back());
    table.rows.push_back({percent(share.outputs()[1][0], count), fixed(timing.median_ms, 4)});
  }
  return table;
}

Variants<Compact> Compact::variants() {
  return {{"atomic", launch_as_they_come, Memory::kDevice, Intent::kWrongOnPurpose},
          {"ballot-4-rows", launch_in_order<4, /*kPrefetch=*/false>},
          {"ballot-32-rows", launch_in_order<32, false>},
          {"prefetched", launch_in_order<32, true>}};
}

int main(int argc, char** argv) {
  return Lesson<Compact>(/*day=*/34, /*default_size=*/{1 << 25})
      .against(cub_compact())
      .showing(sweep_share_kept)
      .run(argc, argv);
}
