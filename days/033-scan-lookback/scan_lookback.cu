// Day 33: A scan in one pass, by decoupled look-back
//
// Day 32 moved every value twice. Here a block keeps its tile in registers while it finds out what
// came before it, from notices that the earlier blocks post as they go.
//
// Builds on: 22, 30, 31, 32
// Bench: --size 268435456
// Target: 1.05
// Build: nvcc -O3 -arch=native -Icommon days/033-scan-lookback/scan_lookback.cu

#include <cuda/atomic>

#include "baselines/scan.cuh"
#include "common.cuh"
#include "problems/scan.hpp"
#include "ptx/prefetch.cuh"

using namespace cuda100;

constexpr unsigned kAllLanes = 0xffffffff;

// A tile's notice has its status in two bits and a sum in the rest. They are written and read as
// one word, so no fence is needed to keep them together.
using Word = unsigned long long;

enum Status : Word {
  kNothingYet,
  kOwnTotal,  // The sum of this tile alone.
  kPrefix     // The sum of this tile and all before it.
};

template <typename T>
struct Notice {
  Status status;
  T sum;
};

// Notices lie kSpacing words apart. At this spacing each has a cache line to itself, so that
// posting one does not disturb the blocks that are watching its neighbours.
constexpr size_t kLineWords = ptx::kCacheLineBytes / sizeof(Word);

template <typename T>
__device__ void post(Word& slot, Notice<T> notice) {
  static_assert(sizeof(T) == 4 || std::is_unsigned_v<T>, "a sum must fit in 62 bits");
  Word bits = 0;
  memcpy(&bits, &notice.sum, sizeof(T));
  cuda::atomic_ref<Word, cuda::thread_scope_device>(slot).store(bits << 2 | notice.status,
                                                                cuda::memory_order_relaxed);
}

template <typename T>
__device__ Notice<T> wait_for(Word& slot, Status least) {
  const cuda::atomic_ref<Word, cuda::thread_scope_device> watched(slot);
  Word word = watched.load(cuda::memory_order_relaxed);
  while (word % 4 < least) word = watched.load(cuda::memory_order_relaxed);
  Notice<T> notice{static_cast<Status>(word % 4), T{}};
  word >>= 2;
  memcpy(&notice.sum, &word, sizeof(T));
  return notice;
}

// Day 31's scan, across the lanes of a warp.
template <typename T>
__device__ T warp_scan(T value) {
#pragma unroll
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    const T earlier = __shfl_up_sync(kAllLanes, value, distance);
    if (threadIdx.x % kWarpSize >= distance) value = earlier + value;
  }
  return value;
}

// The tiles form a chain, in which each waits for the one before it to be finished.
template <typename T, size_t kSpacing = 1>
__device__ T wait_in_chain(Word* notices, unsigned tile, T total) {
  const T before = tile == 0 ? T{} : wait_for<T>(notices[(tile - 1) * kSpacing], kPrefix).sum;
  if (threadIdx.x == 0) post<T>(notices[tile * kSpacing], {kPrefix, before + total});
  return before;
}

// The sum of all tiles before this one. The block's first warp calls it, and reads 32 notices at a
// time, nearest first. It adds up their totals until it comes to one that has a prefix.
template <typename T, size_t kSpacing = 1>
__device__ T look_back(Word* notices, unsigned tile, T total) {
  const unsigned lane = threadIdx.x;
  Word& own = notices[tile * kSpacing];
  if (lane == 0) post<T>(own, {kOwnTotal, total});  // So nobody need wait for our search.

  T before{};
  unsigned prefixes = 0;
  for (unsigned distance = lane + 1; prefixes == 0; distance += kWarpSize) {
    Notice<T> notice{kPrefix, T{}};  // What lies before the first tile.
    if (distance <= tile) notice = wait_for<T>(notices[(tile - distance) * kSpacing], kOwnTotal);
    prefixes = __ballot_sync(kAllLanes, notice.status == kPrefix);
    const bool is_covered = (prefixes & ((1u << lane) - 1)) != 0;  // By a nearer tile's prefix.
    before += __shfl_sync(kAllLanes, warp_scan(is_covered ? T{} : notice.sum), kWarpSize - 1);
  }
  if (lane == 0) post<T>(own, {kPrefix, before + total});
  return before;
}

// Blocks may start in any order, and one that waited for a block that cannot start would wait for
// ever. So tiles are handed out as the blocks arrive: every earlier tile is then already running.
inline __device__ unsigned take_tile(Word* tiles_taken) {
  __shared__ unsigned tile;
  if (threadIdx.x == 0) tile = static_cast<unsigned>(atomicAdd(tiles_taken, 1));
  __syncthreads();  // All the threads need it.
  return tile;
}

// A block that is looking back asks nothing of memory. So each block also has L2 fetch a tile for
// one that will start a little later. That keeps memory busy, and that block's notice comes sooner.
template <typename T>
__device__ void prefetch_tile(const T* array, size_t first, unsigned length, size_t count) {
  constexpr unsigned kLine = ptx::kCacheLineBytes / sizeof(T);
  for (unsigned i = threadIdx.x * kLine; i < length && first + i < count; i += blockDim.x * kLine) {
    ptx::prefetch_l2(array + first + i);
  }
}

// How many values later: few enough that they are still in L2 when they are wanted.
template <typename T>
size_t prefetch_distance() {
  return device_attribute(cudaDevAttrL2CacheSize) / 50 / sizeof(T);
}

enum class Search { kChain, kLookBack };

// Every warp brings its total, and gets the sum of all that lies before it in the whole array.
template <typename T, unsigned kWarps, Search kSearch = Search::kLookBack, size_t kSpacing = 1>
__device__ T sum_before_warp(Word* notices, unsigned tile, T warp_total) {
  __shared__ T sums[kWarps];
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned warp = threadIdx.x / kWarpSize;
  if (lane == 0) sums[warp] = warp_total;
  __syncthreads();  // The first warp reads all the totals.

  if (warp == 0) {
    const T through = warp_scan(lane < kWarps ? sums[lane] : T{});
    const T earlier = __shfl_up_sync(kAllLanes, through, 1);
    const T total = __shfl_sync(kAllLanes, through, kWarps - 1);
    const T before = kSearch == Search::kChain ? wait_in_chain<T, kSpacing>(notices, tile, total)
                                               : look_back<T, kSpacing>(notices, tile, total);
    if (lane < kWarps) sums[lane] = lane == 0 ? before : before + earlier;
  }
  __syncthreads();  // The other warps wait here for the search.
  return sums[warp];
}

// Four neighbours, moved in one access where they are all there and aligned.
template <typename T>
struct alignas(4 * sizeof(T)) Quad {
  T items[4];

  __device__ void load(const T* array, size_t index, size_t count, bool is_whole) {
    if (is_whole) {
      *this = *reinterpret_cast<const Quad*>(array + index);
    } else {
      for (unsigned i = 0; i < 4; ++i) items[i] = index + i < count ? array[index + i] : T{};
    }
  }

  __device__ void store(T* array, size_t index, size_t count, bool is_whole) const {
    if (is_whole) {
      *reinterpret_cast<Quad*>(array + index) = *this;
    } else {
      for (unsigned i = 0; i < 4; ++i) {
        if (index + i < count) array[index + i] = items[i];
      }
    }
  }
};

constexpr unsigned kScanThreads = 256;

// While a block looks back, others must keep memory busy. So we ask the compiler to leave registers
// for at least this many blocks on an SM.
constexpr unsigned kScanBlocksPerSm = 3;

// A warp takes kRows rows of 32 quads, one after another. `sums` may be `values`.
template <typename T, unsigned kRows, Search kSearch, size_t kSpacing = 1>
__global__ void __launch_bounds__(kScanThreads, kScanBlocksPerSm)
    scan_tiles(const T* values, T* sums, size_t count, bool exclusive, bool aligned, size_t ahead,
               Word* board) {
  constexpr unsigned kRow = 4 * kWarpSize;
  constexpr unsigned kWarps = kScanThreads / kWarpSize;
  constexpr unsigned kTile = kWarps * kRows * kRow;
  const unsigned tile = take_tile(board);
  const unsigned lane = threadIdx.x % kWarpSize;
  const size_t start = size_t{tile} * kTile + threadIdx.x / kWarpSize * kRows * kRow;
  const bool is_whole = aligned && start + kRows * kRow <= count;

  Quad<T> quads[kRows];
#pragma unroll
  for (unsigned row = 0; row < kRows; ++row)
    quads[row].load(values, start + row * kRow + 4 * lane, count, is_whole);
  if (ahead > 0) prefetch_tile(values, size_t{tile} * kTile + ahead, kTile, count);

  T warp_total{};
#pragma unroll
  for (Quad<T>& quad : quads) {
    const T through = warp_scan(quad.items[0] + quad.items[1] + quad.items[2] + quad.items[3]);
    const T earlier = __shfl_up_sync(kAllLanes, through, 1);
    T running = lane == 0 ? warp_total : warp_total + earlier;
    for (T& item : quad.items) {
      const T next = running + item;
      item = exclusive ? running : next;
      running = next;
    }
    warp_total += __shfl_sync(kAllLanes, through, kWarpSize - 1);
  }

  const T before = sum_before_warp<T, kWarps, kSearch, kSpacing>(board + 1, tile, warp_total);
#pragma unroll
  for (unsigned row = 0; row < kRows; ++row) {
    for (T& item : quads[row].items) item = before + item;
    quads[row].store(sums, start + row * kRow + 4 * lane, count, is_whole);
  }
}

// The workspace holds the count of tiles taken, and then kSpacing words for each tile's notice.
template <typename T, unsigned kRows = 8, bool kPrefetch = true, Search kSearch = Search::kLookBack,
          size_t kSpacing = 1>
void launch_scan(const T* values, T* sums, size_t count, bool exclusive, Env env) {
  const unsigned tiles = blocks_for(count, 4 * kRows * kScanThreads);
  const bool aligned =
      (reinterpret_cast<uintptr_t>(values) | reinterpret_cast<uintptr_t>(sums)) % sizeof(Quad<T>) ==
      0;
  const size_t ahead = kPrefetch ? prefetch_distance<T>() : 0;
  Word* const board = env.workspace_as<Word>();
  CHECK_CUDA(cudaMemsetAsync(board, 0, (1 + tiles * kSpacing) * sizeof(Word), env.stream));
  scan_tiles<T, kRows, kSearch, kSpacing><<<tiles, kScanThreads, 0, env.stream>>>(
      values, sums, count, exclusive, aligned, ahead, board);
  CHECK_CUDA(cudaGetLastError());
}

// With a sixteenth row, values would spill.
template <typename T, bool kPrefetch, size_t kSpacing = kLineWords>
constexpr auto kLargeTiles = launch_scan<T, /*kRows=*/15, kPrefetch, Search::kLookBack, kSpacing>;

template <size_t kSpacing>
Table::Row time_spacing(Trial& trial) {
  Table::Row row{std::to_string(kSpacing * sizeof(Word))};
  for (const auto launch : {kLargeTiles<int, false, kSpacing>, kLargeTiles<int, true, kSpacing>}) {
    row.push_back(fixed(trial.bandwidth(Variant<Scan<int>>(row[0] + " bytes apart", launch))));
  }
  return row;
}

// Notices side by side, in a sector each, and in a line each.
Table compare_spacings(Trial& trial) {
  return {"spacings",
          "Notices nearer together and further apart, in GB/s",
          {"bytes for each notice", "large-tiles", "prefetched"},
          {time_spacing<1>(trial), time_spacing<4>(trial), time_spacing<kLineWords>(trial)}};
}

template <typename T>
Variants<Scan<T>> Scan<T>::variants() {
  return {{"chain", launch_scan<T, /*kRows=*/2, /*kPrefetch=*/false, Search::kChain, kLineWords>},
          {"look-back", launch_scan<T, 2, false, Search::kLookBack, kLineWords>},
          {"large-tiles", kLargeTiles<T, /*kPrefetch=*/false>},
          {"prefetched", kLargeTiles<T, true>}};
}

template struct cuda100::Scan<int>;
template struct cuda100::Scan<float>;

int main(int argc, char** argv) {
  return Lesson<Scan<int>>(/*day=*/33, /*default_size=*/{1 << 25})
      .against(cub_scan<int>())
      .showing(compare_spacings)
      .also_for<Scan<float>>(cub_scan<float>())
      .run(argc, argv);
}
