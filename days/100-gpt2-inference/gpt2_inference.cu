// Day 100: GPT-2
//
// A prompt goes in, and text comes out. Each new token passes once through every weight, so the
// floor is the time to read them. Above it lie sixty small kernels, each waiting for the one
// before. The variants launch fewer of them, then launch them as a graph, and then overlap them.
//
//   scripts/run 100 --prompt "The best way to learn CUDA is"
//
// --size is layers x heads x head size x vocabulary x tokens of the prompt x new tokens.
//
// Builds on: 54, 57, 69, 80, 82, 85, 99
// Model: openai-community/gpt2
// Small run: --size 1x2x4x37x2x2
// Bench: --size 12x12x64x50257x8x128
// Rival: transformers-gpt2
// Target: 15
// Build: nvcc -O3 -arch=native -Icommon days/100-gpt2-inference/gpt2_inference.cu

#include "common.cuh"
#include "kernels/attention_parts.cuh"
#include "kernels/bias_gelu.cuh"
#include "kernels/graph.cuh"
#include "kernels/layernorm.cuh"
#include "kernels/sampling.cuh"
#include "problems/gpt2.hpp"
#include "ptx/cp_async.cuh"
#include "ptx/griddepcontrol.cuh"

using namespace cuda100;
using namespace cuda100::kernels;

constexpr unsigned kBlockSize = 256;
constexpr unsigned kMostBlockSize = 1024;
constexpr unsigned kWarps = kBlockSize / kWarpSize;

// A graph freezes its kernels' arguments, so all that changes from token to token is in here.
struct Progress {
  unsigned length;  // The tokens so far, with the one that is passing through.
  int token;        // The latest to be drawn.
  float uniform;    // For the next draw.
};
static_assert(sizeof(Progress) <= Gpt2Base::kStateFloats * sizeof(float));

// A kernel that was launched early may read the model, and nothing else, until this returns. The
// kernel after it may then start early in its turn.
__device__ void take_turn() {
  ptx::wait_for_last_kernel();
  ptx::let_next_kernel_start();
}

__device__ float dot(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
__device__ float total_of(float4 a) { return a.x + a.y + a.z + a.w; }

// Four weights as they lie in memory, and as floats. A bf16 is the upper half of a float.
template <typename T>
using Four = std::conditional_t<std::is_same_v<T, bf16>, uint2, float4>;

__device__ float4 widen(float4 four) { return four; }
__device__ float4 widen(uint2 four) {
  return {__uint_as_float(four.x << 16), __uint_as_float(four.x & 0xffff0000),
          __uint_as_float(four.y << 16), __uint_as_float(four.y & 0xffff0000)};
}

// LayerNorm in shared memory. Each thread touches only the fours that it fetched itself. The loops
// make one trip or two, so unrolling would only take registers.
__device__ void normalize(float4* x, const float4* gamma, const float4* beta, unsigned fours) {
  float sum = 0.0f;
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < fours; i += kBlockSize) sum += total_of(x[i]);
  const float mean = block_reduce(sum, Sum{}) / (4 * fours);
  float squares = 0.0f;
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < fours; i += kBlockSize) {
    x[i] = {x[i].x - mean, x[i].y - mean, x[i].z - mean, x[i].w - mean};
    squares += dot(x[i], x[i]);
  }
  const float scale = rsqrtf(block_reduce(squares, Sum{}) / (4 * fours) + kGpt2Epsilon);
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < fours; i += kBlockSize) {
    const float4 v = x[i], g = gamma[i], b = beta[i];
    x[i] = {v.x * scale * g.x + b.x, v.y * scale * g.y + b.y, v.z * scale * g.z + b.z,
            v.w * scale * g.w + b.w};
  }
}

// The whole block calls it, and starts to copy a vector into shared memory.
__device__ void fetch(float4* shared, const float* vector, unsigned fours) {
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < fours; i += kBlockSize)
    ptx::cp_async<16>(&shared[i], &vector[4 * i]);
}

// What becomes of a product's result. To append it is to store it as the current token's row.
enum class Then { kStore, kAppend, kGelu, kAdd };

// A warp takes kRows rows, and a lane has kLoads fours of each in flight. Every block works out the
// LayerNorm for itself, which costs less than a kernel that does it once.
template <typename T, unsigned kRows, unsigned kLoads>
__global__ void __launch_bounds__(kBlockSize, 1)
    multiply(Linear<T> linear, const float* input, float* y, Then then, const Progress* progress) {
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned first_row = (blockIdx.x * kWarps + threadIdx.x / kWarpSize) * kRows;
  const unsigned fours = linear.cols / 4;
  const bool has_result = lane < kRows && first_row + lane < linear.rows;

  // Streaming loads, as on day 57: the caches are to keep the vectors, and the keys and values.
  Four<T> weights[kRows][kLoads];
  const auto load_weights = [&](unsigned first) {
#pragma unroll
    for (unsigned r = 0; r < kRows; ++r) {
      const auto* const row = reinterpret_cast<const Four<T>*>(linear.weights) +
                              size_t{min(first_row + r, linear.rows - 1)} * fours;
#pragma unroll
      for (unsigned i = 0; i < kLoads; ++i) {
        const unsigned col = first + i * kWarpSize + lane;
        weights[r][i] = col < fours ? __ldcs(&row[col]) : Four<T>{};
      }
    }
  };

  // No kernel writes the model, so this much may run while the kernel ahead is still at work.
  extern __shared__ float4 x[];
  float4* const gamma = x + fours;
  float4* const beta = gamma + fours;
  load_weights(0);
  float result = has_result && linear.bias != nullptr ? linear.bias[first_row + lane] : 0.0f;
  if (linear.gamma != nullptr) {
    fetch(gamma, linear.gamma, fours);
    fetch(beta, linear.beta, fours);
  }

  take_turn();
  fetch(x, input, fours);
  if (then == Then::kAppend) y += size_t{progress->length - 1} * linear.rows;
  if (then == Then::kAdd && has_result) result += y[first_row + lane];
  ptx::wait_all();
  if (linear.gamma != nullptr) normalize(x, gamma, beta, fours);
  __syncthreads();  // Every warp reads the whole of x.

  float sums[kRows] = {};
  for (unsigned first = 0; first < fours; first += kLoads * kWarpSize) {
    if (first > 0) load_weights(first);
#pragma unroll
    for (unsigned i = 0; i < kLoads; ++i) {
      const unsigned col = first + i * kWarpSize + lane;
      const float4 four = col < fours ? x[col] : float4{};
#pragma unroll
      for (unsigned r = 0; r < kRows; ++r) sums[r] += dot(widen(weights[r][i]), four);
    }
  }
#pragma unroll
  for (unsigned r = 0; r < kRows; ++r) {
    const float total = warp_reduce(sums[r], Sum{});
    if (lane == r) result += total;
  }
  if (has_result)
    y[first_row + lane] = then == Then::kGelu ? gelu(result, /*by_tanh=*/true) : result;
}

constexpr unsigned kTeamLanes = Gpt2Base::kMostHeadSize / 4;
constexpr unsigned kTeams = 32;
constexpr unsigned kKeysInFlight = 4;

// Day 80's attention, for one head a block. A row of the cache has a token's queries, then its keys
// and then its values. A team of lanes keeps an online softmax of every 32nd key.
__global__ void __launch_bounds__(kTeams* kTeamLanes)
    attend(const float* cache, float* mixed, unsigned head_size, const Progress* progress) {
  take_turn();
  const unsigned length = progress->length;
  const unsigned team = threadIdx.x / kTeamLanes;
  const unsigned column = threadIdx.x % kTeamLanes * 4;
  const auto load = [&](size_t token, unsigned part) {
    const float* const head = cache + ((3 * token + part) * gridDim.x + blockIdx.x) * head_size;
    return column < head_size ? *reinterpret_cast<const float4*>(head + column) : float4{};
  };
  const float4 query = load(length - 1, 0);
  const float scale = static_cast<float>(M_LOG2E) * rsqrtf(head_size);

  float top = -FLT_MAX, total = 0.0f, sums[4] = {};
  // All threads make the same trips, so no lane is missing from a shuffle.
  for (unsigned first = 0; first < length; first += kKeysInFlight * kTeams) {
    float4 keys[kKeysInFlight], values[kKeysInFlight];
#pragma unroll
    for (unsigned i = 0; i < kKeysInFlight; ++i) {
      const unsigned token = min(first + i * kTeams + team, length - 1);  // Beyond it lies rubbish.
      keys[i] = load(token, 1);
      values[i] = load(token, 2);
    }
#pragma unroll
    for (unsigned i = 0; i < kKeysInFlight; ++i) {
      const float product = warp_reduce(dot(query, keys[i]), Sum{}, kTeamLanes);
      const float score = first + i * kTeams + team < length ? scale * product : -INFINITY;
      const float new_top = fmaxf(top, score);
      const float shrink = exp2f(top - new_top), weight = exp2f(score - new_top);
      const float value[] = {values[i].x, values[i].y, values[i].z, values[i].w};
      for (unsigned e = 0; e < 4; ++e) sums[e] = sums[e] * shrink + weight * value[e];
      total = total * shrink + weight;
      top = new_top;
    }
  }

  constexpr unsigned kWidth = Gpt2Base::kMostHeadSize;
  __shared__ float parts[kTeams * (kWidth + 1)];
  for (unsigned e = 0; e < 4; ++e) {
    const Part part = part_of(sums[e], total, top);
    parts[team * (kWidth + 1) + column + e] = part.value;
    if (column + e == 0) parts[team * (kWidth + 1) + kWidth] = part.log_sum;
  }
  __syncthreads();  // A thread now merges one element of every team's part.
  if (threadIdx.x < head_size) {
    mixed[blockIdx.x * head_size + threadIdx.x] = merge(parts, kTeams, kWidth, threadIdx.x).value;
  }
}

// One block starts a step. It takes the prompt's next token, or after those, the one just drawn.
template <typename T>
__global__ void embed(Generation<T> text, float* x, Progress* progress) {
  take_turn();
  const size_t position = progress->length;
  const int token = position < text.prompt_length ? text.prompt[position] : progress->token;
  const size_t width = text.model.heads * text.model.head_size;
  for (unsigned i = threadIdx.x; i < width; i += blockDim.x) {
    x[i] = float{text.model.embedding[token * width + i]} +
           float{text.model.positions[position * width + i]};
  }
  __syncthreads();  // All must have read the length before it changes.
  if (threadIdx.x > 0) return;
  progress->length = position + 1;
  if (position >= text.prompt_length) text.tokens[position - text.prompt_length] = token;
  if (position + 1 >= text.prompt_length)
    progress->uniform = text.uniforms[position + 1 - text.prompt_length];
}

// With a top-k of 1 there is nothing to draw, and one pass finds the token.
__global__ void choose_likeliest(const float* logits, unsigned count, Progress* progress) {
  take_turn();
  float best = -INFINITY;
  unsigned token = 0;
#pragma unroll 16
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
    token = logits[i] > best ? i : token;
    best = fmaxf(best, logits[i]);
  }
  // The first token among the winners. Day 69's reductions take floats, which hold any token
  // exactly, and the least number is the greatest once all are negated.
  const bool wins = best == block_reduce(best, Max{});
  const float first = -block_reduce(wins ? -static_cast<float>(token) : -INFINITY, Max{});
  if (threadIdx.x == 0) progress->token = static_cast<int>(first);
}

enum class Way { kSeparateNorms, kFused, kGraph, kOverlapped };

// Puts the kernels of one step on a stream.
template <typename T>
struct Step {
  Generation<T> text;
  Way way;
  cudaStream_t stream;

  size_t width = text.model.width();
  Progress* progress = text.env.template workspace_as<Progress>();
  float* x = text.env.workspace + Gpt2Base::kStateFloats;  // The residual stream.
  float* normed = x + width;
  float* mixed = normed + width;
  float* hidden = mixed + width;
  float* caches = hidden + 4 * width;

  // Takes one more token in.
  void read() const {
    launch(embed<T>, 1, kMostBlockSize, 0, text, x, progress);
    for (size_t i = 0; i < text.model.layers; ++i) {
      const Gpt2Layer<T> layer = text.model.layer(i);
      float* const cache = caches + i * (text.prompt_length + text.count) * 3 * width;
      apply<3, 6>(layer.qkv, x, cache, Then::kAppend);
      launch(attend, text.model.heads, kTeams * kTeamLanes, 0, cache, mixed, text.model.head_size,
             progress);
      apply<1, 6>(layer.mix, mixed, x, Then::kAdd);
      apply<3, 6>(layer.expand, x, hidden, Then::kGelu);
      apply<1, 24>(layer.contract, hidden, x, Then::kAdd);
    }
  }

  // The same, and then draws the next.
  void write() const {
    read();
    apply<4, 6>(text.model.head(), x, text.logits, Then::kStore);
    if (text.top_k == 1) {
      launch(choose_likeliest, 1, kMostBlockSize, 0, text.logits, text.model.vocabulary, progress);
    } else {
      sampling::launch_sampling<sampling::Radix>(text.logits, &progress->uniform, &progress->token,
                                                 1, text.model.vocabulary, text.temperature,
                                                 text.top_k, text.top_p, {stream});
    }
  }

  // Six loads by each lane cover a row of 768, and 24 one of 3,072. The rows for a warp are chosen
  // so that the smallest GPT-2 gives each SM about one block of a layer.
  template <unsigned kRows, unsigned kLoads>
  void apply(Linear<T> linear, const float* input, float* y, Then then) const {
    if (way == Way::kSeparateNorms && linear.gamma != nullptr) {
      launch_norm(input, linear.gamma, linear.beta, normed, 1, width, kGpt2Epsilon, /*rms=*/false,
                  {stream});
      input = normed;
      linear.gamma = nullptr;
    }
    const size_t shared_bytes = (linear.gamma != nullptr ? 3 : 1) * linear.cols * sizeof(float);
    launch(multiply<T, kRows, kLoads>, blocks_for(linear.rows, kWarps * kRows), kBlockSize,
           shared_bytes, linear, input, y, then, progress);
  }

  // A kernel may start early only if it was compiled with the instruction that makes it wait. A
  // graph can hold such a launch from CUDA 12.3 on.
  template <typename Kernel, typename... Arguments>
  void launch(Kernel* kernel, unsigned blocks, unsigned threads, size_t shared_bytes,
              Arguments... arguments) const {
#if CUDART_VERSION >= 12030
    if (way == Way::kOverlapped && ptx_version_of(kernel) >= 90) {
      cudaLaunchAttribute early{};
      early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      early.val.programmaticStreamSerializationAllowed = 1;
      const cudaLaunchConfig_t config{blocks, threads, shared_bytes, stream, &early, 1};
      return CHECK_CUDA(cudaLaunchKernelEx(&config, kernel, arguments...));
    }
#endif
    kernel<<<blocks, threads, shared_bytes, stream>>>(arguments...);
    CHECK_CUDA(cudaGetLastError());
  }

  template <typename Kernel>
  static int ptx_version_of(Kernel* kernel) {
    cudaFuncAttributes attributes{};
    CHECK_CUDA(cudaFuncGetAttributes(&attributes, kernel));
    return attributes.ptxVersion;
  }
};

// The host never sees a token until the end, so it can queue every step without waiting for any.
template <typename T, Way kWay>
Job prepare(const Generation<T>& text) {
  const Gpt2Model<T>& model = text.model;
  for (const void* weights : std::initializer_list<const void*>{model.embedding, model.matrices,
                                                                model.vectors, model.final_norm}) {
    if (!fits_float4(static_cast<const float*>(weights)))
      throw bad_input("the weights must start on multiples of 16 bytes");
  }
  Queue read = [=](cudaStream_t stream) { Step<T>{text, kWay, stream}.read(); };
  Queue write = [=](cudaStream_t stream) { Step<T>{text, kWay, stream}.write(); };
  if (kWay >= Way::kGraph) {
    for (Queue* queue : {&read, &write}) {
      *queue = [executable = instantiate(capture(*queue))](cudaStream_t stream) {
        CHECK_CUDA(cudaGraphLaunch(executable.get(), stream));
      };
    }
  }
  return [=] {
    const cudaStream_t stream = text.env.stream;
    auto* const progress = text.env.template workspace_as<Progress>();
    CHECK_CUDA(cudaMemsetAsync(progress, 0, sizeof(Progress), stream));
    for (unsigned i = 1; i < text.prompt_length; ++i) read(stream);
    for (unsigned i = 0; i < text.count; ++i) write(stream);
    CHECK_CUDA(cudaMemcpyAsync(&text.tokens[text.count - 1], &progress->token, sizeof(int),
                               cudaMemcpyDeviceToDevice, stream));
  };
}

Table show_tokens(Trial& trial) {
  static constexpr size_t kMostShown = 10;
  const auto list = [](const Array& tokens) {
    std::vector<std::string> numbers;
    for (size_t i = 0; i < std::min(tokens.size(), kMostShown); ++i)
      numbers.push_back(printed("%.0f", tokens[i]));
    return join(numbers, " ") + (tokens.size() > kMostShown ? " ..." : "");
  };
  return {"tokens",
          "The text, as numbers. For words, give scripts/run a --prompt",
          {"part", "tokens"},
          {{"prompt", list(trial.inputs()[Gpt2Base::kPrompt])}, {"written", list(trial.output())}}};
}

// The time for the prompt is included.
Table compare_speeds(Trial& trial) {
  Table table{"speeds",
              "The same times, by the token",
              {"variant", "microseconds a token", "tokens a second"}};
  const auto count = static_cast<double>(trial.output().size());
  for (const Solution& variant : Gpt2<bf16>::variants()) {
    const double ms = time_job(trial.job(variant), trial.env().stream).median_ms;
    table.rows.push_back({variant.name, fixed(1e3 * ms / count), fixed(1e3 * count / ms)});
  }
  return table;
}

template <typename T>
Variants<Gpt2<T>> Gpt2<T>::variants() {
  return {variant("separate-norms", prepare<T, Way::kSeparateNorms>),
          variant("fused", prepare<T, Way::kFused>), variant("graph", prepare<T, Way::kGraph>),
          variant("overlapped", prepare<T, Way::kOverlapped>)};
}

template struct cuda100::Gpt2<bf16>;
template struct cuda100::Gpt2<float>;

int main(int argc, char** argv) {
  return Lesson<Gpt2<bf16>>(/*day=*/100, /*default_size=*/{2, 2, 8, 101, 3, 4})
      .showing(show_tokens)
      .showing(compare_speeds)
      .also_for<Gpt2<float>>()
      .run(argc, argv);
}
