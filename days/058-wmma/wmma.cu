// Day 58: Tensor cores with WMMA
//
// A warp hands a tensor core two 16x16 matrices of fp16, and has their product added to 16x16 sums
// in fp32. Each is a fragment: it is spread over the registers of all 32 lanes, in an order that
// CUDA does not tell. The arithmetic is now so quick that all the work is in feeding it.
//
// Builds on: 21, 26, 49, 52, 53
// Bench: --size 8192
// Build: nvcc -O3 -arch=native -Icommon days/058-wmma/wmma.cu -lcublas

#include <mma.h>

#include "baselines/tensor_matmul.cuh"
#include "common.cuh"
#include "core/relative_error.hpp"
#include "problems/half_matmul.hpp"

using namespace cuda100;
namespace wmma = nvcuda::wmma;

constexpr unsigned kSide = 16;  // Of a fragment.
constexpr unsigned kWarpsDown = 2;
constexpr unsigned kWarpsAcross = 4;
constexpr unsigned kThreads = kWarpsDown * kWarpsAcross * kWarpSize;
constexpr unsigned kDepth = 64;  // A block takes this much of k in a step.

// Part of a matrix, in shared memory. Fragments are read in eight rows of 16 bytes at a time, and
// 8 spare halves after each row put those in different banks.
template <unsigned kRows, unsigned kCols, unsigned kSpare>
struct HalfTile {
  static constexpr unsigned kPitch = kCols + kSpare;
  alignas(32) __half at[kRows][kPitch];  // WMMA wants pointers that are multiples of 32 bytes.

  // The whole block calls this. The source's rows must start on multiples of 16 bytes.
  __device__ void load(Pitched<const __half> source, size_t first_row, size_t first_col) {
    const __half* const corner = source.data + first_row * source.pitch + first_col;
    if (first_row + kRows <= source.rows && first_col + kCols <= source.cols) {
#pragma unroll
      for (unsigned pass = 0; pass < kRows * kCols / (8 * kThreads); ++pass) {
        const unsigned row = pass * (8 * kThreads / kCols) + 8 * threadIdx.x / kCols;
        const unsigned col = 8 * threadIdx.x % kCols;
        auto* const eight = reinterpret_cast<uint4*>(&at[row][col]);
        *eight = *reinterpret_cast<const uint4*>(corner + row * source.pitch + col);
      }
      return;
    }
    // A fragment cannot be cut short, so what hangs over an edge becomes zeros. The edge is `cols`,
    // and not `pitch`: between the two lies rubbish, and even 0 times a NaN would spoil a sum.
    for (unsigned i = threadIdx.x; i < kRows * kCols; i += kThreads) {
      const unsigned row = i / kCols;
      const unsigned col = i % kCols;
      const bool is_inside = first_row + row < source.rows && first_col + col < source.cols;
      at[row][col] = is_inside ? corner[row * source.pitch + col] : __float2half(0);
    }
  }
};

template <typename Use>
using Factor = wmma::fragment<Use, kSide, kSide, kSide, __half, wmma::row_major>;

template <typename Sum>
using Sums = wmma::fragment<wmma::accumulator, kSide, kSide, kSide, Sum>;

// WMMA stores all of a fragment or nothing, and a lane cannot tell which elements it holds. So the
// sums pass through shared memory, where they have rows and columns that can be tested.
template <typename Sum>
__device__ void store(Pitched<float> c, size_t first_row, size_t first_col, const Sums<Sum>& sums) {
  __shared__ __align__(32) Sum squares[kThreads / kWarpSize][kSide * kSide];
  Sum* const square = squares[threadIdx.x / kWarpSize];
  wmma::store_matrix_sync(square, sums, kSide, wmma::mem_row_major);
  __syncwarp();  // A lane reads what other lanes stored,
  for (unsigned i = threadIdx.x % kWarpSize; i < kSide * kSide; i += kWarpSize) {
    const size_t row = first_row + i / kSide;
    const size_t col = first_col + i % kSide;
    if (row < c.rows && col < c.cols) c.data[row * c.pitch + col] = square[i];
  }
  __syncwarp();  // and must have done so before the next fragment takes its place.
}

// A warp keeps kDown x kAcross fragments of sums, as a thread kept a patch of floats on day 53.
// Every wmma call is made by all 32 lanes, with the same pointer.
template <unsigned kDown, unsigned kAcross, unsigned kSpare, typename Sum>
__global__ void __launch_bounds__(kThreads, 2)
    multiply_fragments(Pitched<const __half> a, Pitched<const __half> b, Pitched<float> c,
                       unsigned tiles_across) {
  constexpr unsigned kRows = kWarpsDown * kDown * kSide;
  constexpr unsigned kCols = kWarpsAcross * kAcross * kSide;
  __shared__ HalfTile<kRows, kDepth, kSpare> a_tile;
  __shared__ HalfTile<kDepth, kCols, kSpare> b_tile;
  const size_t tile_row = size_t{blockIdx.x / tiles_across} * kRows;
  const size_t tile_col = size_t{blockIdx.x % tiles_across} * kCols;
  const unsigned warp = threadIdx.x / kWarpSize;
  const unsigned warp_row = warp / kWarpsAcross * kDown * kSide;
  const unsigned warp_col = warp % kWarpsAcross * kAcross * kSide;

  Sums<Sum> sums[kDown * kAcross];
#pragma unroll
  for (Sums<Sum>& fragment : sums) wmma::fill_fragment(fragment, 0.0f);

  for (size_t step = 0; step < a.cols; step += kDepth) {
    a_tile.load(a, tile_row, step);
    b_tile.load(b, step, tile_col);
    __syncthreads();  // Every warp reads parts of the tiles that others loaded.

#pragma unroll
    for (unsigned k = 0; k < kDepth; k += kSide) {
      Factor<wmma::matrix_b> of_b[kAcross];
#pragma unroll
      for (unsigned j = 0; j < kAcross; ++j) {
        wmma::load_matrix_sync(of_b[j], &b_tile.at[k][warp_col + j * kSide], b_tile.kPitch);
      }
#pragma unroll
      for (unsigned i = 0; i < kDown; ++i) {
        Factor<wmma::matrix_a> of_a;
        wmma::load_matrix_sync(of_a, &a_tile.at[warp_row + i * kSide][k], a_tile.kPitch);
#pragma unroll
        for (unsigned j = 0; j < kAcross; ++j) {
          wmma::mma_sync(sums[i * kAcross + j], of_a, of_b[j], sums[i * kAcross + j]);
        }
      }
    }
    __syncthreads();  // Nobody may load the next tiles while others still read these.
  }

#pragma unroll
  for (unsigned i = 0; i < kDown * kAcross; ++i) {
    store(c, tile_row + warp_row + i / kAcross * kSide, tile_col + warp_col + i % kAcross * kSide,
          sums[i]);
  }
}

using HalfKernel = void (*)(Pitched<const __half> a, Pitched<const __half> b, Pitched<float> c,
                            unsigned tiles_across);

// A block for each kRows x kCols of c.
template <HalfKernel kKernel, unsigned kRows, unsigned kCols>
void launch_half_tiles(Pitched<const __half> a, Pitched<const __half> b, Pitched<float> c,
                       cudaStream_t stream) {
  const unsigned across = blocks_for(c.cols, kCols);
  const unsigned blocks = blocks_for(ceil_div(c.rows, kRows) * across, 1);
  kKernel<<<blocks, kThreads, 0, stream>>>(a, b, c, across);
  CHECK_CUDA(cudaGetLastError());
}

// Day 51 had a second kernel for rows that do not start on multiples of 16 bytes. From today,
// with_aligned_rows copies such a matrix to the workspace, with a gap after each row. The copy is
// timed with the kernel, and a matrix that is already aligned stays where it is.
template <unsigned kDown, unsigned kAcross, unsigned kSpare, typename Sum = float>
Variant<HalfMatmul> fragments(const std::string& name) {
  constexpr auto kLaunch =
      launch_half_tiles<multiply_fragments<kDown, kAcross, kSpare, Sum>, kWarpsDown * kDown * kSide,
                        kWarpsAcross * kAcross * kSide>;
  return {name, with_aligned_rows<__half, float, kLaunch>};
}

Array product_in_floats(const Array& a, const Array& b) {
  const size_t k = b.shape[0];
  const size_t n = b.shape[1];
  Array c = zeros({a.shape[0], n}, Type::kFloat32);
  for (size_t i = 0; i < c.size(); ++i) {
    for (size_t inner = 0; inner < k; ++inner) {
      c.values[i] += a.values[i / n * k + inner] * b.values[inner * n + i % n];
    }
  }
  return c;
}

// The inputs are rounded once, whatever k is. Sums in fp16 are rounded again after every product
// of fragments.
Table show_errors(Trial& trial) {
  Table table{"errors",
              "Error against the exact product of the unrounded floats, in parts per million",
              {"k", "all fp32 (CPU)", "fp16 in, fp32 sums", "fp16 in, fp16 sums"}};
  Random random(1);
  for (size_t k = kSide; k <= std::clamp<size_t>(4 * trial.size()[2], kSide, 16384); k *= 4) {
    const Array a = random.array({32, k}, Data::kUniform);
    const Array b = random.array({k, 32}, Data::kUniform);
    const std::vector<Expected> exact = Matmul::reference({a, b});
    Trial rounded(trial.spec(), {converted(a, Type::kFloat16), converted(b, Type::kFloat16)});

    expect(rounded.check(fragments<4, 2, 8>("fp32")).empty(), "the fp32 sums are right");
    const double wide = relative_error(rounded.output(), exact);
    rounded.check(fragments<4, 2, 8, __half>("fp16"));  // They miss a tolerance meant for fp32.
    const double narrow = relative_error(rounded.output(), exact);
    expect(narrow < 0x1p-11 * std::sqrt(k), "the fp16 sums are off only by their rounding");

    table.rows.push_back({std::to_string(k),
                          fixed(1e6 * relative_error(product_in_floats(a, b), exact), 2),
                          fixed(1e6 * wide), fixed(1e6 * narrow)});
  }
  return table;
}

// Sums in fp16 take half the registers. Is that worth their error?
Table time_sums(Trial& trial) {
  Table table{"sums",
              "The last variant with either kind of sum",
              {"sums", "TFLOP/s", "error from the sums, parts per million"}};
  // Not trial.references(): in a large product, most of those are cuBLAS's own sums.
  const std::vector<Expected> exact = HalfMatmul::reference(trial.inputs());
  const double flops = trial.spec().work(trial.size()).flops;
  for (const Solution& variant : {fragments<4, 2, 8>("fp32"), fragments<4, 2, 8, __half>("fp16")}) {
    trial.check(variant);  // The verdict is again for fp32, so the table gives the error instead.
    const double error = relative_error(trial.output(), exact);
    const Timing timing = time_job(trial.job(variant), trial.env().stream);
    table.rows.push_back({variant.name, fixed(timing.rate(flops) / 1000), fixed(1e6 * error, 1)});
  }
  return table;
}

Variants<HalfMatmul> HalfMatmul::variants() {
  return {fragments<1, 1, 0>("one-fragment"), fragments<4, 2, 0>("eight-fragments"),
          fragments<4, 2, 8>("padded")};
}

int main(int argc, char** argv) {
  return Lesson<HalfMatmul>(/*day=*/58, /*default_size=*/{4096, 4096, 4096})
      .against(cublas_tensor_matmul<HalfMatmul>())
      .showing(show_errors)
      .showing(time_sums)
      .run(argc, argv);
}
