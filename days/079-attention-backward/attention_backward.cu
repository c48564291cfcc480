// Day 79: Attention's backward pass
//
// The gradients need every weight, and day 76 kept none. But one number for each query, the log of
// its total, turns a score straight into a weight, so each tile of weights is simply made again:
//
//   p = exp(q k^T / sqrt(D) - log_total)         dv = p^T do
//   ds = p * (do v^T - delta) / sqrt(D)          dk = ds^T q          dq = ds k
//
// dk and dv are sums over the queries, and dq is a sum over the keys. No block can own all three.
//
// Builds on: 28, 70, 75, 76
// Small run: --size 1x2x67x20
// Counted kernel: key_gradients
// Build: nvcc -O3 -arch=native -Icommon days/079-attention-backward/attention_backward.cu

#include "common.cuh"
#include "kernels/flash_attention.cuh"
#include "problems/attention_backward.hpp"

using namespace cuda100;
using namespace cuda100::kernels;

struct BackwardArrays {
  const float *q, *k, *v, *d_o;  // `do` is a keyword.
  const float *o, *log_totals;   // From the forward pass.
  float* deltas;                 // Scratch, with a float for each query.
  float *dq, *dk, *dv;
};

// A tile of one head's scores: its rows are queries, and its columns keys.
struct Place {
  size_t head;
  unsigned first_query;
  unsigned first_key;
};

// Left alone, the compiler spends so many registers that only two blocks fit.
template <unsigned kParts>
constexpr unsigned kBlocksPerSm = kParts == 1 ? 3 : 2;

// Makes p in `weights`. `staged` is two tiles.
__device__ void recompute_weights(Tile& weights, Tile* staged, const BackwardArrays& arrays,
                                  Heads heads, Place place) {
  Patch p = dot_products(staged, heads.rows(arrays.q, place.head), place.first_query,
                         heads.rows(arrays.k, place.head), place.first_key);
#pragma unroll
  for (unsigned i = 0; i < kPatchRows; ++i) {
    const unsigned query = place.first_query + Patch::row(i);
    const bool exists = query < heads.length;
    const unsigned seen = exists ? heads.keys_seen(query) : 0;
    const float log_total = exists ? arrays.log_totals[place.head * heads.length + query] : 0.0f;
#pragma unroll
    for (unsigned j = 0; j < 4; ++j) {
      const float weight = __expf(p.at[i][j] * heads.scale() - log_total);
      p.at[i][j] = place.first_key + Patch::col(j) < seen ? weight : 0.0f;
    }
    // The barriers in dot_products have seen off the readers of the last tile.
    weights.four(Patch::row(i), Patch::col(0)) = p.four(i);
  }
}

// Turns p into ds, in place. Each thread changes the patch that it wrote.
__device__ void differentiate_softmax(Tile& weights, Tile* staged, const BackwardArrays& arrays,
                                      Heads heads, Place place) {
  const Patch dp = dot_products(staged, heads.rows(arrays.d_o, place.head), place.first_query,
                                heads.rows(arrays.v, place.head), place.first_key);
#pragma unroll
  for (unsigned i = 0; i < kPatchRows; ++i) {
    const unsigned query = min(place.first_query + Patch::row(i), heads.length - 1);
    const float delta = arrays.deltas[place.head * heads.length + query];
    const auto factor = [&](unsigned j) { return (dp.at[i][j] - delta) * heads.scale(); };
    float4& own = weights.four(Patch::row(i), Patch::col(0));
    const float4 p = own;
    own = make_float4(p.x * factor(0), p.y * factor(1), p.z * factor(2), p.w * factor(3));
  }
}

// sums += a^T b, over the rows before `depth`.
__device__ void add_transposed_product(Patch& sums, Tile& a, Tile& b, unsigned depth) {
  for (unsigned d = 0; d < min(depth, kTile); d += 4) {
    float4 left[4], right[4];
    b.read_square(right, d, Patch::col(0));
#pragma unroll
    for (unsigned i = 0; i < kPatchRows; i += 4) {
      a.read_square(left, d, Patch::row(i));
#pragma unroll
      for (unsigned j = 0; j < 4; ++j) {
        sums.add(i, left[j].x, right[j]);
        sums.add(i + 1, left[j].y, right[j]);
        sums.add(i + 2, left[j].z, right[j]);
        sums.add(i + 3, left[j].w, right[j]);
      }
    }
  }
}

// Loads one tile of a matrix, to be multiplied by the weights.
__device__ Tile& stage(Tile& tile, Rows<const float> matrix, unsigned top, unsigned part) {
  __syncthreads();  // Others may still be reading the tile.
  tile.load(matrix, top, part * kTile);
  __syncthreads();  // A thread reads rows and weights that others wrote.
  return tile;
}

__device__ void add_atomically(Rows<float> matrix, unsigned top, unsigned left,
                               const Patch& patch) {
#pragma unroll
  for (unsigned i = 0; i < kPatchRows; ++i) {
#pragma unroll
    for (unsigned j = 0; j < 4; ++j) {
      const size_t row = top + Patch::row(i);
      const size_t col = left + Patch::col(j);
      if (row < matrix.rows && col < matrix.cols) {
        atomicAdd(&matrix.data[row * matrix.cols + col], patch.at[i][j]);
      }
    }
  }
}

// A block owns 64 keys, and goes through the queries that see them. With kAtomics it also adds its
// share to their dq, in whatever order the blocks arrive. A head is kParts tiles wide.
template <unsigned kParts, bool kAtomics>
__global__ void __launch_bounds__(kTileThreads, kBlocksPerSm<kParts>)
    key_gradients(BackwardArrays arrays, Heads heads) {
  __shared__ Tile weights;
  __shared__ Tile staged[2];
  const size_t head = blockIdx.x % heads.count;
  const unsigned first_key = blockIdx.x / heads.count * kTile;

  Patch dk[kParts];
  Patch dv[kParts];
  for (unsigned first = heads.causal ? first_key : 0; first < heads.length; first += kTile) {
    recompute_weights(weights, staged, arrays, heads, {head, first, first_key});
#pragma unroll
    for (unsigned part = 0; part < kParts; ++part) {
      Tile& d_o = stage(staged[0], heads.rows(arrays.d_o, head), first, part);
      add_transposed_product(dv[part], weights, d_o, heads.length - first);
    }

    differentiate_softmax(weights, staged, arrays, heads, {head, first, first_key});
#pragma unroll
    for (unsigned part = 0; part < kParts; ++part) {
      Tile& queries = stage(staged[0], heads.rows(arrays.q, head), first, part);
      add_transposed_product(dk[part], weights, queries, heads.length - first);
    }

    for (unsigned part = 0; kAtomics && part < kParts; ++part) {
      Tile& keys = stage(staged[0], heads.rows(arrays.k, head), first_key, part);
      Patch share;
      add_product(share, weights, keys, heads.length - first_key);
      add_atomically(heads.rows(arrays.dq, head), first, part * kTile, share);
    }
  }
#pragma unroll
  for (unsigned part = 0; part < kParts; ++part) {
    dk[part].store(heads.rows(arrays.dk, head), first_key, part * kTile);
    dv[part].store(heads.rows(arrays.dv, head), first_key, part * kTile);
  }
}

// A block owns 64 queries, and adds up their dq in a fixed order. The price is to make ds again.
template <unsigned kParts>
__global__ void __launch_bounds__(kTileThreads, kBlocksPerSm<kParts>)
    query_gradients(BackwardArrays arrays, Heads heads) {
  __shared__ Tile weights;
  __shared__ Tile staged[2];
  const size_t head = blockIdx.x % heads.count;
  const unsigned first_query = (heads.tiles() - 1 - blockIdx.x / heads.count) * kTile;

  Patch dq[kParts];
  for (unsigned first = 0; first < heads.keys_seen(first_query + kTile - 1); first += kTile) {
    recompute_weights(weights, staged, arrays, heads, {head, first_query, first});
    differentiate_softmax(weights, staged, arrays, heads, {head, first_query, first});
#pragma unroll
    for (unsigned part = 0; part < kParts; ++part) {
      Tile& keys = stage(staged[0], heads.rows(arrays.k, head), first, part);
      add_product(dq[part], weights, keys, heads.length - first);
    }
  }
#pragma unroll
  for (unsigned part = 0; part < kParts; ++part) {
    dq[part].store(heads.rows(arrays.dq, head), first_query, part * kTile);
  }
}

// A query's delta is the sum of p * (do v^T) over all its keys. That equals do . o, which needs no
// weights. A warp takes a query.
__global__ void find_deltas(BackwardArrays arrays, Heads heads) {
  const size_t query = (size_t{blockIdx.x} * blockDim.x + threadIdx.x) / kWarpSize;
  if (query >= heads.count * heads.length) return;  // Whole warps leave together.
  float sum = 0.0f;
  for (unsigned d = threadIdx.x % kWarpSize; d < heads.width; d += kWarpSize) {
    sum += arrays.d_o[query * heads.width + d] * arrays.o[query * heads.width + d];
  }
  sum = warp_reduce(sum, Sum{});
  if (threadIdx.x % kWarpSize == 0) arrays.deltas[query] = sum;
}

template <bool kAtomics>
void attention_backward(const BackwardArrays& arrays, Heads heads, cudaStream_t stream) {
  if (heads.is_empty()) return;
  const size_t queries = heads.count * heads.length;
  find_deltas<<<blocks_for(queries * kWarpSize, 256), 256, 0, stream>>>(arrays, heads);

  const bool is_wide = heads.width > kTile;
  const unsigned blocks = blocks_for(heads.count * heads.tiles(), 1);
  if (kAtomics) {
    CHECK_CUDA(cudaMemsetAsync(arrays.dq, 0, queries * heads.width * sizeof(float), stream));
  } else {
    const auto by_queries = is_wide ? query_gradients<2> : query_gradients<1>;
    by_queries<<<blocks, kTileThreads, 0, stream>>>(arrays, heads);
  }
  const auto by_keys = is_wide ? key_gradients<2, kAtomics> : key_gradients<1, kAtomics>;
  by_keys<<<blocks, kTileThreads, 0, stream>>>(arrays, heads);
  CHECK_CUDA(cudaGetLastError());
}

// In training, the forward pass would have run already, and kept o and log_totals.
template <bool kAtomics>
void launch_both_passes(const float* q, const float* k, const float* v, const float* d_o, float* dq,
                        float* dk, float* dv, size_t batch, size_t head_count, size_t length,
                        size_t head_size, bool causal, Env env) {
  const Heads heads = Heads::of(batch, head_count, length, head_size, causal);
  float* const o = env.workspace;
  float* const log_totals = o + heads.count * length * head_size;
  flash_attention(q, k, v, o, log_totals, heads, env.stream);
  attention_backward<kAtomics>(
      {q, k, v, d_o, o, log_totals, /*deltas=*/log_totals + heads.count * length, dq, dk, dv},
      heads, env.stream);
}

Table repeat_runs(Trial& trial) {
  Table table{"repeats", "Elements that differ between two runs", {"variant", "dq", "dk", "dv"}};
  for (const Solution& variant : AttentionBackward::variants()) {
    expect(trial.check(variant).empty(), variant.name + " is right");
    const std::vector<Array> first = trial.outputs();
    expect(trial.check(variant).empty(), variant.name + " is right again");
    Table::Row& row = table.rows.emplace_back(Table::Row{variant.name});
    for (size_t which = 0; which < 3; ++which) {
      const std::vector<float>& before = first[which].values;
      const std::vector<float>& after = trial.outputs()[which].values;
      size_t changed = 0;
      for (size_t i = 0; i < before.size(); ++i) changed += std::abs(before[i] - after[i]) > 0;
      row.push_back(std::to_string(changed));
    }
  }
  return table;
}

double dot(const std::vector<float>& left, const std::vector<float>& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

// A loss whose gradient with respect to o is the given do, after one input has moved.
double loss_after(std::vector<Array> inputs, size_t which, const Array& direction, float step) {
  for (size_t i = 0; i < direction.size(); ++i)
    inputs[which].values[i] += step * direction.values[i];
  const DeviceBuffer<float> q(inputs[0].values), k(inputs[1].values), v(inputs[2].values);
  const DeviceBuffer<float> o(q.size());
  const Shape& size = direction.shape;
  flash_attention(q.data(), k.data(), v.data(), o.data(), /*log_totals=*/nullptr,
                  Heads::of(size[0], size[1], size[2], size[3], /*causal=*/true), nullptr);
  return dot(o.download(), inputs[3].values);
}

// The forward kernel alone can check the calculus. A long step feels the curve, and a short one
// drowns in rounding.
Table finite_differences(Trial& trial) {
  Table table{"differences",
              "Slope of a loss along a random direction, in one causal head of 17x8",
              {"from", "q", "k", "v"}};
  Trial small(trial.spec(), {1, 1, 17, 8}, /*seed=*/1, Data::kUniform, {/*causal=*/1});
  expect(small.check(AttentionBackward::variants().back()).empty(), "the gradients are right");
  const Array direction = Random(/*seed=*/3).array(small.size(), Data::kUniform);

  std::vector<double> slopes;
  table.rows.push_back({"the backward pass"});
  for (const Array& gradient : small.outputs()) {
    slopes.push_back(dot(gradient.values, direction.values));
    table.rows[0].push_back(fixed(slopes.back(), 5));
  }
  for (const float step : {1.0f, 1e-2f, 1e-4f, 1e-6f}) {
    Table::Row& row = table.rows.emplace_back(Table::Row{printed("steps of %g", step)});
    for (size_t which = 0; which < 3; ++which) {
      const double rise = loss_after(small.inputs(), which, direction, step) -
                          loss_after(small.inputs(), which, direction, -step);
      const double slope = rise / (2 * step);
      expect(step != 1e-2f || std::abs(slope - slopes[which]) < 0.005, "the slopes agree");
      row.push_back(fixed(slope, 5));
    }
  }
  return table;
}

Variants<AttentionBackward> AttentionBackward::variants() {
  return {{"atomics", launch_both_passes<true>}, {"second-kernel", launch_both_passes<false>}};
}

int main(int argc, char** argv) {
  return Lesson<AttentionBackward>(/*day=*/79, /*default_size=*/{4, 16, 1024, 64})
      .showing(repeat_runs)
      .showing(finite_differences)
      .run(argc, argv);
}
