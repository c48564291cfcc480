// One step of torch.optim.AdamW, after torch.nn.utils.clip_grad_norm_ on the gradient g:
//   norm = sqrt(sum of g^2)                     c = g * min(1, max_norm / (norm + 1e-6))
//   m' = beta1 m + (1 - beta1) c                v' = beta2 v + (1 - beta2) c^2
//   p' = p (1 - lr weight_decay)
//        - lr (m' / (1 - beta1^step)) / (sqrt(v' / (1 - beta2^step)) + epsilon)
// All of a model's parameters lie in the one array p. Each of p', m' and v' may be the very array
// that it replaces. Unlike PyTorch, this leaves g as it was. The same g always gives the same bits.
#pragma once

#include "harness/problem.hpp"

namespace cuda100 {

// Doubles, because in floats 1 - 0.999 is wrong in its fifth digit.
struct AdamSettings {
  double step = 1;  // Counted from 1.
  double lr = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0.01;
  double max_norm = 1;
};

struct AdamW {
  using Launcher = void(const float* p, const float* g, const float* m, const float* v,
                        float* new_p, float* new_m, float* new_v, float* norm, size_t count,
                        AdamSettings settings, Env env);
  static Variants<AdamW> variants();

  static constexpr Bound kBound = Bound::kMemory;
  static constexpr bool kSums = false;

  static Layout layout() {
    Layout layout{"N",
                  {{"p", "N"}, {"g", "N"}, {"m", "N"}, {"v", "N"}},
                  {"new_p", "N"},
                  {{"new_m", "N"}, {"new_v", "N"}, {"norm", ""}}};
    const AdamSettings usual{};
    layout.settings = {
        {"step", "the number of this step, from 1", usual.step, /*least=*/1, /*most=*/1e15},
        {"lr", "the learning rate", usual.lr, 0, 1e3},
        {"beta1", "the share of m that is kept; below 1", usual.beta1},
        {"beta2", "the share of v that is kept; below 1", usual.beta2},
        {"epsilon", "added to the root of v", usual.epsilon, 0, 1e3},
        {"weight-decay", "times lr, the share of p that is lost", usual.weight_decay, 0, 1e3},
        {"max-norm", "of the clipped gradient, or inf", usual.max_norm, 0, HUGE_VAL}};
    layout.prepare = make_moments;
    return layout;
  }

  static AdamSettings settings_of(const Settings& values) {
    return {values[0], values[1], values[2], values[3], values[4], values[5], values[6]};
  }

  // g is read twice: nothing can be updated until all of it has been seen.
  static Work work(const Shape& size) {
    const auto count = static_cast<double>(size[0]);
    return {8 * sizeof(float) * count, 16 * count};
  }

  static size_t workspace_floats(const Shape&) { return 2048; }

  static References reference(const std::vector<Array>& inputs, const Settings& values) {
    const AdamSettings settings = settings_of(values);
    if (settings.step != std::floor(settings.step)) throw bad_input("--step takes a whole number");
    if (settings.beta1 >= 1 || settings.beta2 >= 1) throw bad_input("the betas must be below 1");
    const size_t count = inputs[0].size();
    // The roundings allowed to the norm: a tree, above some 65,000 running sums or more.
    const double chain = 32 + static_cast<double>(count) / 65536;
    const Expected norm = norm_of(inputs[1].values, chain);
    const double ratio = settings.max_norm / (norm.value + 1e-6);
    const double clip = ratio > 1 ? 1 : ratio;
    const double clip_roundings = ratio > 1.01 ? 0 : chain + 4;
    const double step_size = settings.lr / (1 - std::pow(settings.beta1, settings.step));
    const double unbias = 1 / std::sqrt(1 - std::pow(settings.beta2, settings.step));

    References outputs(4);
    for (size_t i = 0; i < 3; ++i) outputs[i].reserve(count);
    for (size_t i = 0; i < count; ++i) {
      if (inputs[3].values[i] < 0) throw bad_input(printed("v[%zu] is negative", i));
      const double c = clip * inputs[1].values[i];
      const double kept = settings.beta1 * inputs[2].values[i];
      const double added = (1 - settings.beta1) * c;
      const double m = kept + added;
      const double v = settings.beta2 * inputs[3].values[i] + (1 - settings.beta2) * c * c;
      const float m_error = rounding_bound(clip_roundings + 4, std::abs(kept) + std::abs(added));
      const float v_error = rounding_bound(2 * clip_roundings + 6, v);

      // Both errors pass through the quotient. That of a root is at most the root of the error.
      const double root = std::sqrt(v);
      const double root_error = v > v_error ? v_error / root : v > 0 ? std::sqrt(v_error) : 0;
      const double inverse = 1 / (root * unbias + settings.epsilon);
      const double move = step_size * m * inverse;
      const double move_error =
          (step_size * m_error + std::abs(move) * root_error * unbias) * inverse;
      const double decayed = inputs[0].values[i] * (1 - settings.lr * settings.weight_decay);
      const float p_error = rounding_bound(4, std::abs(decayed) + 3 * std::abs(move));
      outputs[0].push_back({decayed - move, p_error + static_cast<float>(move_error)});
      outputs[1].push_back({m, m_error});
      outputs[2].push_back({v, v_error});
    }
    outputs[3] = {norm};
    return outputs;
  }

  static void call(const std::function<Launcher>& launch, const Operands& arrays, const Shape& size,
                   Env env) {
    launch(arrays.inputs[0], arrays.inputs[1], arrays.inputs[2], arrays.inputs[3], arrays.output,
           arrays.more_outputs[0], arrays.more_outputs[1], arrays.more_outputs[2], size[0],
           settings_of(arrays.settings), env);
  }

 private:
  static Expected norm_of(const std::vector<float>& g, double roundings) {
    double squares = 0;
    for (const double value : g) squares += value * value;
    if (std::isfinite(squares) && squares > 0.99 * std::numeric_limits<float>::max()) {
      throw bad_input("the squares of g add up to more than a float holds");
    }
    const double norm = std::sqrt(squares);
    const double underflow = std::sqrt(static_cast<double>(g.size()) * 0x1p-149);
    return {norm, rounding_bound(roundings, norm) + static_cast<float>(underflow)};
  }

  // As large as a clipped gradient would leave them, so that no term of a sum hides another.
  static void make_moments(std::vector<Array>& inputs, Random&) {
    const float scale = 1 / std::sqrt(static_cast<float>(inputs[0].size() + 1));
    for (float& m : inputs[2].values) m *= 0.1f * scale;
    for (float& v : inputs[3].values) v = (v * v + 0.01f) * 0.001f * scale * scale;
  }
};

}  // namespace cuda100
