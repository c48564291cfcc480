// Day 54: A pipelined matrix multiplication
//
// Day 53's threads ask for a tile and then wait for it. Here the next tiles are on their way while
// this one is used: first through registers, and then by cp.async, which needs none. Before sm_80
// there is no cp.async, and its wrapper copies at once.
//
// Builds on: 8, 31, 53
// Build: nvcc -O3 -arch=native -Icommon days/054-matmul-pipelined/matmul_pipelined.cu -lcublas

#include "baselines/matmul.cuh"
#include "common.cuh"
#include "kernels/warp_tiles.cuh"
#include "problems/matmul.hpp"
#include "ptx/cp_async.cuh"

using namespace cuda100;
using namespace cuda100::kernels;

// Two sets of tiles take turns. A load blocks nobody until its value is used, and that is in put().
template <typename T, bool kVector>
__global__ void __launch_bounds__(T::kThreads, T::kBlocksPerSm)
    multiply_double_buffered(Matrix<kVector, const float> a, Matrix<kVector, const float> b,
                             Matrix<kVector, float> c, unsigned tiles_across) {
  __shared__ Tiles<T> tiles[2];
  const size_t tile_row = size_t{blockIdx.x / tiles_across} * T::kRows;
  const size_t tile_col = size_t{blockIdx.x % tiles_across} * T::kCols;
  const Place place = InWarpTiles::place<T>();

  Patch<T> patch;
  Share<T> share;
  share.fetch(a, b, tile_row, tile_col, 0);
  unsigned turn = 0;
  for (size_t first_k = 0; first_k < a.cols; first_k += T::kDepth, turn ^= 1) {
    share.put(tiles[turn]);
    // One barrier does both jobs. Whoever passes it knows that these tiles are whole, and that
    // everyone has finished with the others.
    __syncthreads();
    share.fetch(a, b, tile_row, tile_col, first_k + T::kDepth);
    patch.add(tiles[turn], place);
  }
  patch.store(c, tile_row, tile_col, place);
}

// Starts a thread's copies for one step after another, with no test of an edge in the main loop.
// A row or column beyond the edge repeats the last one: it feeds only sums that are never stored.
// And if k leaves a short step, that is taken first.
template <typename T, bool kVector>
class Copier {
 public:
  __device__ Copier(Matrix<kVector, const float> a, Matrix<kVector, const float> b, size_t tile_row,
                    size_t tile_col)
      : b_pitch_(b.cols) {
#pragma unroll
    for (unsigned i = 0; i < kARows; ++i) {
      a_[i] = a.data + min(tile_row + a_row(i), a.rows - 1) * a.cols + a_k(0);
    }
#pragma unroll
    for (unsigned j = 0; j < kBPieces; ++j) {
      b_[j] = b.data + b_k(0) * b.cols + min(tile_col + b_col(j), b.cols - kBWidth);
    }
  }

  // The next `depth` values of k. The rest of the tiles become zeros.
  __device__ void start(Tiles<T>& tiles, unsigned depth = T::kDepth) {
#pragma unroll
    for (unsigned i = 0; i < kARows; ++i) {
#pragma unroll
      for (unsigned skip = 0; skip < T::kDepth; skip += 8) {  // One float at a time, to transpose.
        copy<1>(&tiles.a[a_k(skip)][a_row(i)], a_[i] + skip, a_k(skip) < depth);
      }
      a_[i] += depth;
    }
#pragma unroll
    for (unsigned j = 0; j < kBPieces; ++j) {
#pragma unroll
      for (unsigned skip = 0; skip < T::kDepth; skip += kBRowsAtOnce) {
        copy<kBWidth>(&tiles.b[b_k(skip)][b_col(j)], b_[j] + skip * b_pitch_, b_k(skip) < depth);
      }
      b_[j] += depth * b_pitch_;
    }
  }

 private:
  static constexpr unsigned kARows = T::kRows / (T::kThreads / 8);  // That one thread serves.
  static constexpr unsigned kBQuads = T::kCols / 4;
  static constexpr unsigned kBRowsAtOnce = T::kThreads / kBQuads;
  static constexpr unsigned kBWidth = kVector ? 4 : 1;
  static constexpr unsigned kBPieces = 4 / kBWidth;
  static_assert(T::kDepth % 8 == 0 && T::kDepth % kBRowsAtOnce == 0);

  // Eight lanes read one sector of a row of a. A warp's four rows then land in 32 different banks.
  __device__ static unsigned a_k(unsigned skip) { return skip + threadIdx.x % 8; }
  __device__ static unsigned a_row(unsigned i) { return i * (T::kThreads / 8) + threadIdx.x / 8; }
  __device__ static unsigned b_k(unsigned skip) {
    return skip + threadIdx.x / kBQuads % kBRowsAtOnce;
  }
  __device__ static unsigned b_col(unsigned j) {
    return j * kBQuads + threadIdx.x % kBQuads * kBWidth;
  }

  template <int kFloats>
  __device__ static void copy(float* target, const float* source, bool exists) {
    ptx::cp_async<4 * kFloats>(target, source, exists ? 4 * kFloats : 0);
  }

  const float* a_[kARows];
  const float* b_[kBPieces];
  size_t b_pitch_;
};

// A ring of kStages sets of tiles: one in use, and the others being filled. With kAhead, the loads
// from shared memory run one value of k ahead of the arithmetic too, even across a barrier.
template <typename T, unsigned kStages, bool kAhead, typename Sums, bool kVector>
__global__ void __launch_bounds__(T::kThreads, T::kBlocksPerSm)
    multiply_pipelined(Matrix<kVector, const float> a, Matrix<kVector, const float> b,
                       Matrix<kVector, float> c, unsigned tiles_across) {
  extern __shared__ float4 shared[];
  auto* const ring = reinterpret_cast<Tiles<T>*>(shared);
  const size_t tile_row = size_t{blockIdx.x / tiles_across} * T::kRows;
  const size_t tile_col = size_t{blockIdx.x % tiles_across} * T::kCols;
  const Place place = InWarpTiles::place<T>();
  const auto steps = static_cast<unsigned>((a.cols + T::kDepth - 1) / T::kDepth);

  // Every step commits one group, even an empty one, so that counting groups counts steps.
  Copier<T, kVector> copier(a, b, tile_row, tile_col);
#pragma unroll
  for (unsigned step = 0; step < kStages - 1; ++step) {
    if (step < steps)
      copier.start(ring[step], step == 0 ? (a.cols - 1) % T::kDepth + 1 : T::kDepth);
    ptx::commit_group();
  }
  const auto wait_for_next_tiles = [] {
    ptx::wait_group<kStages - 2>();  // My own copies for them have landed,
    __syncthreads();                 // and so have everyone's. Nobody reads the last tiles again.
  };
  wait_for_next_tiles();

  Sums patch;
  Fragments<T> fragments[2];
  if (kAhead && steps > 0) fragments[0].load(ring[0], 0, place);
  unsigned in_use = 0;
  unsigned vacant = kStages - 1;
  for (unsigned left = steps; left > 0; --left) {
    if (left >= kStages) copier.start(ring[vacant]);
    ptx::commit_group();
    vacant = in_use;
    const unsigned next = in_use + 1 == kStages ? 0 : in_use + 1;

    if constexpr (kAhead) {
#pragma unroll
      for (unsigned k = 0; k + 1 < T::kDepth; ++k) {
        fragments[(k + 1) % 2].load(ring[in_use], k + 1, place);
        patch.add(fragments[k % 2]);
      }
      wait_for_next_tiles();
      // The last step loads something that it will not use, to save every step a branch.
      fragments[0].load(ring[left > 1 ? next : in_use], 0, place);
      patch.add(fragments[1]);  // The last k's arithmetic hides that load.
    } else {
      patch.add(ring[in_use], place);
      wait_for_next_tiles();
    }
    in_use = next;
  }
  patch.store(c, tile_row, tile_col, place);
}

template <typename T, unsigned kStages, bool kAhead = true, typename Sums = Patch<T>>
constexpr auto kPipelined =
    launch_tiles<T, multiply_pipelined<T, kStages, kAhead, Sums, true>,
                 multiply_pipelined<T, kStages, kAhead, Sums, false>, kStages * sizeof(Tiles<T>)>;

using Square = Tiling<128, 128, 16, 8, 8>;  // Day 53's.

Variants<Matmul> Matmul::variants() {
  return {{"double-buffered", launch_tiles<Square, multiply_double_buffered<Square, true>,
                                           multiply_double_buffered<Square, false>>},
          {"cp-async", kPipelined<Square, /*kStages=*/3, /*kAhead=*/false>},
          {"fragments-ahead", kPipelined<Square, /*kStages=*/3>}};
}

int main(int argc, char** argv) {
  return Lesson<Matmul>(/*day=*/54, /*default_size=*/{4096, 4096, 4096})
      .against(cublas_matmul())
      .run(argc, argv);
}
