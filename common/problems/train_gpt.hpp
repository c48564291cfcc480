// The loss of a transformer on B windows of T tokens, and its gradient. The model is C wide and has
// L layers; train_gpt_model.hpp gives the order of its parameters. `layers` holds the blocks', and
// `ends` those of the embeddings, the last LayerNorm and the head. The loss is the mean
// cross-entropy of the targets that are not -100, or 0 for an empty batch.
#pragma once

#include "core/simulator.hpp"
#include "harness/problem.hpp"
#include "problems/adamw.hpp"
#include "problems/train_gpt_reference.hpp"
#include "problems/train_gpt_text.hpp"

namespace cuda100 {
namespace byte_gpt {

// The simulator has time for few steps, so they must be long ones.
struct Recipe {
  size_t steps = kSimulated ? 12 : 600;
  double lr = kSimulated ? 0.03 : 0.002;  // At its highest.
  double warm_up = 0.05;                  // A share of the steps.
  size_t letters = kSimulated ? 12 : 400;
  double temperature = 0.8;

  // The rate climbs in a straight line, and falls along a cosine to a tenth. Steps count from 1.
  AdamSettings at(size_t step) const {
    AdamSettings settings;
    settings.step = static_cast<double>(step);
    const auto all = static_cast<double>(steps);
    const double climb = settings.step / std::max(settings.step, warm_up * all);
    settings.lr = lr * climb * (0.55 + 0.45 * std::cos(M_PI * (settings.step - 1) / all));
    settings.beta2 = 0.99;
    settings.weight_decay = 0.1;
    return settings;
  }

  // Measuring must stay a small part of the work: so many times, on so many batches.
  size_t steps_between_reports() const { return std::max<size_t>(12, (steps + 19) / 20); }
  size_t batches_in_report() const { return std::clamp<size_t>(steps / 100, 1, 16); }
};

struct Losses {
  size_t step;
  double training, held_out;
};

struct Outcome {
  std::vector<Losses> curve;
  std::string sample;
};

}  // namespace byte_gpt

struct TrainGpt : ProblemBase {
  using Extents = byte_gpt::Extents;
  using Launcher = void(const int* tokens, const int* targets, const float* layers,
                        const float* ends, float* loss, float* d_layers, float* d_ends,
                        size_t batch, size_t length, size_t width, size_t depth, size_t head_size,
                        Env env);
  static Variants<TrainGpt> variants();

  // The day defines this too. It trains a new model, whose vocabulary is the corpus's alphabet.
  static byte_gpt::Outcome train(const byte_gpt::Corpus& corpus, Extents extents,
                                 const byte_gpt::Recipe& recipe, cudaStream_t stream);

  static constexpr Bound kBound = Bound::kArithmetic;
  static constexpr bool kSums = false;
  static constexpr int kIgnored = -100;

  static Layout layout() {
    Layout layout{"BTCL",
                  {{"tokens", "BT"}, {"targets", "BT"}, {"layers", "LQC"}, {"ends", "E"}},
                  {"loss", ""},
                  {{"d_layers", "LQC"}, {"d_ends", "E"}}};
    layout.derived = {{'Q', [](const Shape& size) { return 12 * size[2] + 13; }},
                      {'E', [](const Shape& size) { return one_head(size).in_ends(); }}};
    const byte_gpt::Recipe usual{};
    layout.settings = {
        {"head-size", "the most that one head takes of the width", 32, /*least=*/1, /*most=*/128},
        {"steps", "of training", static_cast<double>(usual.steps), 0, 1e9},
        {"lr", "the highest learning rate", usual.lr},
        {"warm-up", "the share of the steps in which the rate climbs", usual.warm_up},
        {"letters", "the bytes in the sample", static_cast<double>(usual.letters), 0, 1e6},
        {"temperature", "of the sample", usual.temperature, 0.01, 100}};
    layout.prepare = make_sense;
    return layout;
  }

  static Extents extents_of(const Shape& size, const Settings& values) {
    return Extents::of(size, whole(values[0], "head-size"));
  }

  static byte_gpt::Recipe recipe_of(const Settings& values) {
    return {whole(values[1], "steps"), values[2], values[3], whole(values[4], "letters"),
            values[5]};
  }

  // For each token, a weight takes part in three products. Attention has two products forwards and
  // four backwards, over half of the window.
  static Work work(const Shape& size) {
    const auto extent = [&](size_t i) { return static_cast<double>(size[i]); };
    const double length = extent(1), width = extent(2), depth = extent(3);
    const double weights = (12 * width * depth + byte_gpt::kBytes) * width;
    return {2 * sizeof(float) * weights,
            6 * extent(0) * length * (weights + depth * length * width)};
  }

  static References reference(const std::vector<Array>& inputs, const Settings& values) {
    const Extents extents = extents_of(size_of_inputs(inputs), values);
    recipe_of(values);  // To refuse a bad one now.
    const std::vector<int> tokens = tokens_of(inputs[0], "tokens", /*may_be_ignored=*/false);
    const std::vector<int> targets = tokens_of(inputs[1], "targets", /*may_be_ignored=*/true);
    const auto counts = [](int target) { return target != kIgnored; };
    const auto counted = static_cast<double>(std::count_if(targets.begin(), targets.end(), counts));
    if (counted == 0 && !targets.empty()) throw bad_input("every target is ignored");
    std::vector<double> parameters(inputs[2].values.begin(), inputs[2].values.end());
    parameters.insert(parameters.end(), inputs[3].values.begin(), inputs[3].values.end());
    for (const double value : parameters) {
      if (!std::isfinite(value)) throw bad_input("the parameters must be finite");
    }

    byte_gpt::OnTheCpu cpu(extents, std::move(parameters));
    for (size_t row = 0; row < extents.rows(); row += extents.length) {
      const int* const wanted = &targets[row];
      if (std::any_of(wanted, wanted + extents.length, counts))
        cpu.add_window(&tokens[row], wanted, 1 / counted);
    }

    // A worst case through so many operations would allow anything. So this is an estimate: the
    // errors of a sum grow as the root of its length, those of the layers add up, and all are
    // shares of the tensor's largest gradient. It comes to about 1e-4, and a lost term to far more.
    const double in_a_layer = 128 + 8 * std::sqrt(4 * static_cast<double>(extents.width));
    const double roundings =
        static_cast<double>(extents.layers + 1) * in_a_layer + 8 * std::sqrt(counted);
    References outputs{{{cpu.loss(), rounding_bound(in_a_layer, cpu.loss() + 1)}}, {}, {}};
    const byte_gpt::Model model(extents);
    for (const byte_gpt::Tensor& tensor : model.tensors) {
      const double* const gradient = cpu.gradient().data() + tensor.start;
      double largest = 0;
      for (size_t i = 0; i < tensor.count; ++i) largest = std::max(largest, std::abs(gradient[i]));
      std::vector<Expected>& output = outputs[tensor.start < extents.in_layers() ? 1 : 2];
      for (size_t i = 0; i < tensor.count; ++i)
        output.push_back({gradient[i], rounding_bound(roundings, largest)});
    }
    return outputs;
  }

 private:
  static Extents one_head(const Shape& size) { return {size[0], size[1], size[2], size[3]}; }

  static size_t whole(double value, const std::string& name) {
    if (value != std::floor(value)) throw bad_input("--" + name + " takes a whole number");
    return static_cast<size_t>(value);
  }

  // A LayerNorm of very few values magnifies rounding past any tolerance, and so may great depth.
  static Shape size_of_inputs(const std::vector<Array>& inputs) {
    const size_t width = inputs[2].shape[2], depth = inputs[2].shape[0];
    if (inputs[0].size() > 0 && (width < 8 || depth > 24))
      throw bad_input("a model must be at least 8 wide and have at most 24 layers, in BxTxCxL");
    return {inputs[0].shape[0], inputs[0].shape[1], width, depth};
  }

  static std::vector<int> tokens_of(const Array& array, const char* name, bool may_be_ignored) {
    std::vector<int> tokens(array.size());
    for (size_t i = 0; i < tokens.size(); ++i) {
      tokens[i] = static_cast<int>(array[i]);
      if ((tokens[i] < 0 || tokens[i] > 255) && !(may_be_ignored && tokens[i] == kIgnored))
        throw bad_input(printed("%s holds %d, which is no byte", name, tokens[i]));
    }
    return tokens;
  }

  // The CPU would take minutes over a large batch, so then only a few windows have targets, spread
  // back from the last. The GPU has as much to do as ever.
  static void make_sense(std::vector<Array>& inputs, Random& random) {
    constexpr double kFlopsForTheCpu = 1.5e9;
    const Shape size = size_of_inputs(inputs);
    const auto stride = static_cast<size_t>(work(size).flops / kFlopsForTheCpu) + 1;
    for (size_t i = 0; i < inputs[0].size(); ++i) {
      const auto byte = [&] { return static_cast<double>(random.below(byte_gpt::kBytes)); };
      inputs[0].set(i, byte());
      inputs[1].set(i, (size[0] - 1 - i / size[1]) % stride == 0 ? byte() : kIgnored);
    }
    const std::vector<float> all = byte_gpt::Model(one_head(size)).first_parameters(random);
    std::copy_n(all.data(), inputs[2].size(), inputs[2].values.data());
    std::copy_n(all.data() + inputs[2].size(), inputs[3].size(), inputs[3].values.data());
  }
};

}  // namespace cuda100
