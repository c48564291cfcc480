// Day 99: Training a GPT
//
// A small transformer learns to predict the next byte of a text, and then writes one of its own.
// All the hard kernels are earlier days'. What is left is to put them in order: forwards, keeping
// what each step was given, and then through the same steps backwards.
//
// The size is windows x tokens x width x layers. The variant is one batch's loss and gradient.
//
// Builds on: 69, 70, 72, 75, 76, 79, 82, 83, 98
// Files: text
// Curves: learning
// Small run: --size 2x5x8x1 --steps 1 --letters 2
// Build: nvcc -O3 -arch=native -Icommon days/099-train-gpt/train_gpt.cu

#include <memory>

#include "common.cuh"
#include "core/finite_differences.hpp"
#include "harness/text_files.hpp"
#include "kernels/adamw.cuh"
#include "kernels/attention_backward.cuh"
#include "kernels/bias_gelu.cuh"
#include "kernels/cross_entropy.cuh"
#include "kernels/layernorm.cuh"
#include "kernels/layernorm_backward.cuh"
#include "kernels/products.cuh"
#include "kernels/sampling.cuh"
#include "problems/train_gpt.hpp"

using namespace cuda100;
using namespace cuda100::byte_gpt;
using namespace cuda100::kernels;

// The kernels between the hard ones. Each has a thread for each of `count` elements.
constexpr unsigned kBlockSize = 256;

__device__ size_t own_element() { return size_t{blockIdx.x} * kBlockSize + threadIdx.x; }

// x = the token's embedding + its position's.
__global__ void embed(size_t count, const int* tokens, const float* embeddings,
                      const float* positions, float* x, size_t length, size_t width) {
  const size_t i = own_element(), row = i / width, col = i % width;
  if (i < count) x[i] = embeddings[tokens[row] * width + col] + positions[i % (length * width)];
}

// To pick a row of the embeddings is to multiply them by a row of zeros with a single 1.
__global__ void spell_out(size_t count, const int* tokens, float* one_hot, size_t vocabulary) {
  const size_t i = own_element();
  if (i < count) one_hot[i] = tokens[i / vocabulary] == static_cast<int>(i % vocabulary) ? 1 : 0;
}

__global__ void add_bias(size_t count, const float* bias, const float* residual, float* y,
                         size_t width) {
  const size_t i = own_element();
  if (i < count) y[i] += bias[i % width] + (residual != nullptr ? residual[i] : 0.0f);
}

__global__ void accumulate(size_t count, const float* terms, float* sums) {
  const size_t i = own_element();
  if (i < count) sums[i] += terms[i];
}

__global__ void activate(size_t count, const float* x, float* y) {
  const size_t i = own_element();
  if (i < count) y[i] = gelu(x[i], /*by_tanh=*/true);
}

// Turns dy into dx. GELU is x (1 + tanh(u)) / 2, and tanh's derivative is 1 - tanh^2.
__global__ void activate_backward(size_t count, const float* x, float* d) {
  const size_t i = own_element();
  if (i >= count) return;
  constexpr float kRootTwoOverPi = 0.79788456f, kCubic = 0.044715f;
  const float value = x[i];
  const float step = tanhf(kRootTwoOverPi * value * (1 + kCubic * value * value));
  const float du = kRootTwoOverPi * (1 + 3 * kCubic * value * value);
  d[i] *= 0.5f * (1 + step + value * (1 - step * step) * du);
}

// The products keep a token's values together, as [window][token][part][head][size], and attention
// a head's, as [part][window][head][token][size]. The parts are q, k and v, or there is just one.
// Either move is the other's backward pass.
enum Move { kSplitHeads, kMergeHeads };

__global__ void regroup(size_t count, Move move, const float* source, float* target, size_t parts,
                        Heads heads, size_t width) {
  const size_t i = own_element();
  if (i >= count) return;
  const size_t row = i / (parts * width), part = i / width % parts, col = i % width;
  const size_t head = (row / heads.length * width + col) / heads.width;
  const size_t token = (part * heads.count + head) * heads.length + row % heads.length;
  const size_t by_head = token * heads.width + col % heads.width;
  target[move == kSplitHeads ? by_head : i] = source[move == kSplitHeads ? i : by_head];
}

// What a block works out on the way forwards. The way back needs it all again.
struct Kept {
  float *x, *normed1, *qkv, *attended, *log_totals, *mixed;
  float *middle, *normed2, *raised, *hidden, *out;
};

class Gpt {
 public:
  Gpt(const Extents& extents, cudaStream_t stream)
      : extents_(extents), model_(extents), env_{stream, take(workspace_floats())} {
    for (size_t layer = 0; layer < extents.layers; ++layer) {
      kept_.push_back({last_x_, streams(1), streams(3), streams(1), of_rows(extents.heads),
                       streams(1), streams(1), streams(1), streams(4), streams(4), streams(1)});
      last_x_ = kept_.back().out;
    }
  }

  float* parameters() const { return p_; }
  const float* gradient() const { return g_; }
  Env env() const { return env_; }

  // Returns the logits. There may be fewer windows than the extents say, and shorter ones.
  const float* forward(const int* tokens, size_t batch, size_t length) {
    rows_ = batch * length;
    heads_ = Heads::of(batch, extents_.heads, length, extents_.head_size(), /*causal=*/true);
    launch(embed, width(), tokens, p_ + model_.embeddings, p_ + model_.positions, first_x_, length,
           width());
    for (size_t layer = 0; layer < kept_.size(); ++layer) block(model_.blocks[layer], kept_[layer]);
    norm(model_.norm, last_x_, last_normed_);
    linear(model_.head, last_normed_, logits_);
    return logits_;
  }

  // Of a whole batch. Day 72's kernel also leaves the gradient that the way back starts from.
  void find_loss(const int* tokens, const int* targets, float* loss) {
    forward(tokens, extents_.batch, extents_.length);
    launch_cross_entropy(logits_, targets, loss, d_logits_, rows_, extents_.vocabulary, env_);
  }

  // After find_loss. dx_ is the gradient of the residual stream, to which every branch adds.
  void backward(const int* tokens) {
    CHECK_CUDA(cudaMemsetAsync(dx_, 0, rows_ * width() * sizeof(float), env_.stream));
    linear_backward(model_.head, last_normed_, d_logits_, d_branch_);
    norm_backward(model_.norm, last_x_, d_branch_);
    for (size_t layer = kept_.size(); layer-- > 0;)
      block_backward(model_.blocks[layer], kept_[layer]);
    // Many rows share a token. Atomics would add them in any order, and a product does not.
    float* const one_hot = logits_;
    launch(spell_out, extents_.vocabulary, tokens, one_hot, extents_.vocabulary);
    multiply_at_b(one_hot, dx_, g_ + model_.embeddings, extents_.vocabulary, width(), rows_, env_);
    sum_rows(dx_, g_ + model_.positions, extents_.batch, extents_.length * width(), env_);
  }

 private:
  // middle = x + project(attend(qkv(norm1(x)))), and out = middle + down(gelu(up(norm2(middle)))).
  void block(const Block& w, const Kept& a) {
    norm(w.norm1, a.x, a.normed1);
    linear(w.qkv, a.normed1, wide_);
    attend(a, wide_, a.mixed);
    linear(w.project, a.mixed, a.middle, /*residual=*/a.x);
    norm(w.norm2, a.middle, a.normed2);
    linear(w.up, a.normed2, a.raised);
    launch(activate, 4 * width(), a.raised, a.hidden);
    linear(w.down, a.hidden, a.out, /*residual=*/a.middle);
  }

  // The same eight lines, from the bottom up.
  void block_backward(const Block& w, const Kept& a) {
    linear_backward(w.down, a.hidden, dx_, wide_);
    launch(activate_backward, 4 * width(), a.raised, wide_);
    linear_backward(w.up, a.normed2, wide_, d_branch_);
    norm_backward(w.norm2, a.middle, d_branch_);
    linear_backward(w.project, a.mixed, dx_, d_branch_);
    attend_backward(a, d_branch_, wide_);
    linear_backward(w.qkv, a.normed1, wide_, d_branch_);
    norm_backward(w.norm1, a.x, d_branch_);
  }

  // y = x weight + bias
  void linear(const Affine& w, const float* x, float* y, const float* residual = nullptr) {
    multiply(x, p_ + w.weight, y, rows_, w.outputs, w.inputs, env_);
    launch(add_bias, w.outputs, p_ + w.bias, residual, y, w.outputs);
  }

  // d_bias = the sum of dy's rows, d_weight = x^T dy, and dx = dy weight^T
  void linear_backward(const Affine& w, const float* x, const float* dy, float* dx) {
    sum_rows(dy, g_ + w.bias, rows_, w.outputs, env_);
    multiply_at_b(x, dy, g_ + w.weight, w.inputs, w.outputs, rows_, env_);
    multiply_a_bt(dy, p_ + w.weight, dx, rows_, w.inputs, w.outputs, env_);
  }

  void norm(const Affine& w, const float* x, float* y) {
    launch_norm(x, p_ + w.weight, p_ + w.bias, y, rows_, width(), kNormEpsilon, /*rms=*/false,
                env_);
  }

  // A norm is where a branch left the stream. Its x was used twice, so two gradients add up.
  void norm_backward(const Affine& w, const float* x, const float* dy) {
    launch_layernorm_backward(x, dy, p_ + w.weight, spare_, g_ + w.weight, g_ + w.bias, rows_,
                              width(), kNormEpsilon, env_);
    launch(accumulate, width(), spare_, dx_);
  }

  void attend(const Kept& a, const float* qkv, float* y) {
    const size_t n = rows_ * width();
    move_heads(kSplitHeads, qkv, a.qkv, /*parts=*/3);
    flash_attention(a.qkv, a.qkv + n, a.qkv + 2 * n, a.attended, a.log_totals, heads_, env_.stream);
    move_heads(kMergeHeads, a.attended, y, /*parts=*/1);
  }

  void attend_backward(const Kept& a, const float* dy, float* d_qkv) {
    const size_t n = rows_ * width();
    move_heads(kSplitHeads, dy, spare_, /*parts=*/1);
    attention_backward</*kAtomics=*/false>(
        {a.qkv, a.qkv + n, a.qkv + 2 * n, spare_, a.attended, a.log_totals,
         /*deltas=*/env_.workspace, d_heads_, d_heads_ + n, d_heads_ + 2 * n},
        heads_, env_.stream);
    move_heads(kMergeHeads, d_heads_, d_qkv, /*parts=*/3);
  }

  void move_heads(Move move, const float* source, float* target, size_t parts) {
    launch(regroup, parts * width(), move, source, target, parts, heads_, width());
  }

  // One of today's kernels, on `cols` elements in each row.
  template <typename Kernel, typename... Arguments>
  void launch(Kernel kernel, size_t cols, Arguments... arguments) {
    const size_t count = rows_ * cols;
    kernel<<<blocks_for(count, kBlockSize), kBlockSize, 0, env_.stream>>>(count, arguments...);
    CHECK_CUDA(cudaGetLastError());
  }

  // The most that any launcher needs. A product of fewer rows may be cut into more slices.
  size_t workspace_floats() const {
    const size_t c = width(), v = extents_.vocabulary;
    size_t most = std::max(layernorm_backward_floats(extents_.rows(), c), size_t{kNormBlocks} + 1);
    for (size_t length = 0; length <= extents_.length; ++length) {
      const size_t rows = length > 0 ? length : extents_.rows();
      most = std::max({most, layer_floats(rows, c, c), layer_floats(rows, c, 3 * c),
                       layer_floats(rows, c, 4 * c), layer_floats(rows, 4 * c, c),
                       layer_floats(rows, c, v), layer_floats(rows, v, c)});
    }
    return most;
  }

  size_t width() const { return extents_.width; }
  float* take(size_t count) { return memory_.emplace_back(count).data(); }
  float* of_rows(size_t cols) { return take(extents_.rows() * cols); }
  float* streams(size_t count) { return of_rows(count * width()); }  // As wide as so many x.

  Extents extents_;
  Model model_;
  std::vector<DeviceBuffer<float>> memory_;  // It owns all the arrays below.
  Env env_;
  float *p_ = take(extents_.parameters()), *g_ = take(extents_.parameters());
  std::vector<Kept> kept_;
  float *first_x_ = streams(1), *last_x_ = first_x_, *last_normed_ = streams(1);
  float *logits_ = of_rows(extents_.vocabulary), *d_logits_ = of_rows(extents_.vocabulary);
  // A gradient is used once, so all the blocks share these.
  float *dx_ = streams(1), *d_branch_ = streams(1), *d_heads_ = streams(3);
  float *wide_ = streams(4), *spare_ = streams(1);
  size_t rows_ = 0;  // Of the latest forward pass,
  Heads heads_{};    // and its heads.
};

// Each token goes from the sampling kernel to the next pass without leaving the GPU. The whole
// window is worked out again for each, which day 100 will mend.
std::string write_sample(Gpt& gpt, const Corpus& corpus, size_t window, const Recipe& recipe) {
  std::vector<float> draws = Random(/*seed=*/3).array({recipe.letters}, Data::kUniform).values;
  for (float& draw : draws) draw = (draw + 1) / 2;
  const DeviceBuffer<float> uniforms(draws);
  const DeviceBuffer<int> text(std::vector<int>(recipe.letters, corpus.training[0]));  // To start.
  const size_t vocabulary = corpus.alphabet.size();
  for (size_t known = 1; known < recipe.letters; ++known) {
    const size_t length = std::min(known, window);
    const float* const logits = gpt.forward(text.data() + known - length, /*batch=*/1, length);
    sampling::launch_sampling<sampling::Radix>(
        logits + (length - 1) * vocabulary, uniforms.data() + known, text.data() + known,
        /*rows=*/1, vocabulary, static_cast<float>(recipe.temperature), 0, 1.0f, gpt.env());
  }
  CHECK_CUDA(cudaStreamSynchronize(gpt.env().stream));
  std::string sample;
  for (const int token : text.download()) sample += corpus.alphabet[token];
  return sample;
}

float fetch(const DeviceBuffer<float>& scalar, cudaStream_t stream) {
  float value = 0;
  copy_and_wait(&value, scalar.data(), 1, stream);
  return value;
}

Outcome TrainGpt::train(const Corpus& corpus, Extents extents, const Recipe& recipe,
                        cudaStream_t stream) {
  extents.vocabulary = corpus.alphabet.size();
  const size_t count = extents.parameters();
  Gpt gpt(extents, stream);
  Random random(/*seed=*/1);
  float* const p = gpt.parameters();
  copy_and_wait(p, Model(extents).first_parameters(random).data(), count, stream);
  const std::vector<float> none(count);
  const DeviceBuffer<float> m(none), v(none), loss(1), norm(1);
  const DeviceBuffer<int> windows(2 * extents.rows());

  const auto read_batch = [&](const std::vector<Byte>& part, Random& places) {
    const std::vector<int> drawn = draw_windows(part, extents.batch, extents.length, places);
    copy_and_wait(windows.data(), drawn.data(), drawn.size(), stream);
    gpt.find_loss(windows.data(), windows.data() + extents.rows(), loss.data());
  };
  const auto measure = [&](const std::vector<Byte>& part) {
    Random places(/*seed=*/2);  // The same windows every time, so that only the model differs.
    double sum = 0;
    for (size_t i = 0; i < recipe.batches_in_report(); ++i) {
      read_batch(part, places);
      sum += fetch(loss, stream);
    }
    expect(std::isfinite(sum), "the loss stays finite; try a lower --lr");
    return sum / static_cast<double>(recipe.batches_in_report());
  };

  std::vector<Losses> curve{{0, measure(corpus.training), measure(corpus.held_out)}};
  for (size_t step = 1; step <= recipe.steps; ++step) {
    read_batch(corpus.training, random);
    gpt.backward(windows.data());
    launch_adamw(p, gpt.gradient(), m.data(), v.data(), p, m.data(), v.data(), norm.data(), count,
                 recipe.at(step), gpt.env());
    if (step % recipe.steps_between_reports() == 0 || step == recipe.steps)
      curve.push_back({step, measure(corpus.training), measure(corpus.held_out)});
  }
  return {curve, write_sample(gpt, corpus, extents.length, recipe)};
}

// One batch's loss and gradient, from parameters that are given, for the harness to check and time.
Job prepare_passes(const int* tokens, const int* targets, const float* layers, const float* ends,
                   float* loss, float* d_layers, float* d_ends, size_t batch, size_t length,
                   size_t width, size_t depth, size_t head_size, Env env) {
  const Extents extents = Extents::of({batch, length, width, depth}, head_size);
  const size_t in_layers = extents.in_layers(), in_ends = extents.in_ends();
  if (extents.rows() == 0) {
    return [=] {
      CHECK_CUDA(cudaMemsetAsync(loss, 0, sizeof(float), env.stream));
      CHECK_CUDA(cudaMemsetAsync(d_layers, 0, in_layers * sizeof(float), env.stream));
      CHECK_CUDA(cudaMemsetAsync(d_ends, 0, in_ends * sizeof(float), env.stream));
    };
  }
  const auto copy = [=](float* target, const float* source, size_t count) {
    CHECK_CUDA(
        cudaMemcpyAsync(target, source, count * sizeof(float), cudaMemcpyDefault, env.stream));
  };
  const auto gpt = std::make_shared<Gpt>(extents, env.stream);
  copy(gpt->parameters(), layers, in_layers);
  copy(gpt->parameters() + in_layers, ends, in_ends);
  return [=] {
    gpt->find_loss(tokens, targets, loss);
    gpt->backward(tokens);
    copy(d_layers, gpt->gradient(), in_layers);
    copy(d_ends, gpt->gradient() + in_layers, in_ends);
  };
}

// A model with a wrong gradient usually still learns, only worse. So check each kind of parameter.
Table check_slopes(Trial& trial) {
  Table table{"slopes",
              "The loss's slope along a direction in each tensor of a model 8 wide",
              {"tensor", "by the backward pass", "by finite differences"}};
  if (element_count(trial.size()) == 0) return table;
  const Extents extents{1, 5, 8, /*layers=*/1, /*heads=*/1, /*vocabulary=*/4};
  const Model model(extents);
  const cudaStream_t stream = trial.env().stream;
  Gpt gpt(extents, stream);
  Random random(/*seed=*/1);
  const std::vector<float> start = model.first_parameters(random);
  copy_and_wait(gpt.parameters(), start.data(), start.size(), stream);
  const DeviceBuffer<int> text(std::vector<int>{2, 0, 3, 0, 1, 1});
  const DeviceBuffer<float> loss(1);
  const auto find_loss = [&] {
    gpt.find_loss(text.data(), text.data() + 1, loss.data());
    return fetch(loss, stream);
  };
  find_loss();
  gpt.backward(text.data());
  for (const Tensor& tensor : model.tensors) {
    const Slopes slopes =
        compare_slopes(gpt.parameters() + tensor.start, gpt.gradient() + tensor.start, tensor.count,
                       find_loss, stream);
    expect(slopes.agree(), "the slopes agree for " + tensor.name);
    table.rows.push_back(
        {tensor.name, fixed(slopes.by_gradient, 4), fixed(slopes.by_differences, 4)});
  }
  return table;
}

Table learn(Trial& trial, TextFiles& files) {
  Table table{
      "learning", "Nothing to learn from", {"step", "training", "held out", "by frequency"}};
  const Extents extents = TrainGpt::extents_of(trial.size(), trial.settings());
  if (extents.rows() == 0) return table;
  const Corpus corpus(files.given ? *files.given : generated_text(), extents.length);
  table.title = printed("Loss in nats a byte, on %zu bytes of %s text", corpus.training.size(),
                        files.given ? "given" : "generated");
  const Outcome outcome =
      TrainGpt::train(corpus, extents, TrainGpt::recipe_of(trial.settings()), trial.env().stream);
  const std::string by_frequency = fixed(corpus.loss_by_frequencies(), 3);
  for (const auto& [step, training, held_out] : outcome.curve) {
    table.rows.push_back(
        {std::to_string(step), fixed(training, 3), fixed(held_out, 3), by_frequency});
  }
  files.written = outcome.sample;
  return table;
}

Table show_sample(Trial&, const TextFiles& files) {
  return {"sample", "What the trained model writes", {"sample"}, rows_of_text(files.written)};
}

Variants<TrainGpt> TrainGpt::variants() {
  return {prepared<TrainGpt>("forward-and-backward", prepare_passes)};
}

int main(int argc, char** argv) {
  TextFiles files;
  return files.run(Lesson<TrainGpt>(/*day=*/99, /*default_size=*/{32, 128, 128, 4})
                       .showing(check_slopes)
                       .showing(learn, files)
                       .showing(show_sample, files),
                   argc, argv);
}
