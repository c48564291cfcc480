// GPT-2 reads a prompt of P tokens, and writes N more: one for each uniform number, drawn by the
// rules of sampling.hpp. The logits are those that the last one was drawn from.
//
// The matrices and the embeddings are of type T. All arithmetic is in floats. gpt2_model.hpp says
// what lies where.
#pragma once

#include <cstdint>
#include <utility>

#include "core/float16.hpp"
#include "problems/gpt2_on_the_cpu.hpp"
#include "problems/sampling.hpp"

namespace cuda100 {

template <typename T>
struct Generation {
  Gpt2Model<T> model;
  const int* prompt;
  const float* uniforms;
  int* tokens;
  float* logits;
  unsigned prompt_length, count;
  float temperature;
  size_t top_k;
  float top_p;
  Env env;
};

// All that does not depend on the type. A size is layers x heads x head size x vocabulary x P x N.
struct Gpt2Base {
  static constexpr Bound kBound = Bound::kMemory;
  static constexpr bool kSums = false;

  // The places in a size, among the inputs, and among the outputs.
  enum : std::uint8_t { kLayers, kHeads, kHeadSize, kVocabulary, kPromptLength, kNewTokens };
  enum : std::uint8_t {
    kEmbedding,
    kPositions,
    kMatrices,
    kVectors,
    kFinalNorm,
    kPrompt,
    kUniforms
  };
  enum : std::uint8_t { kTokens, kLogits };

  // A launcher's own state leads the workspace. Its 16 bytes keep the rest aligned for float4.
  static constexpr size_t kStateFloats = 4;

  static constexpr size_t kMostHeadSize = 64;  // That of every GPT-2.
  static constexpr size_t kMostWidth = 2048;   // The largest has 1,600.

  // After the prompt, the CPU follows for this many multiply-adds: 34 tokens of the smallest GPT-2.
  static constexpr double kReferenceLimit = 0x1p32;

  static size_t width(const Shape& size) { return size[kHeads] * size[kHeadSize]; }
  static size_t length(const Shape& size) { return size[kPromptLength] + size[kNewTokens]; }

  static size_t matrix_elements(const Shape& size) {
    return element_count({Gpt2Model<float>::kSquaresInALayer, width(size), width(size)});
  }

  static size_t vector_elements(const Shape& size) {
    return Gpt2Model<float>::kRowsInALayer * width(size);
  }

  static Layout layout() {
    Layout layout{
        "LHDVPN",
        {{"embedding", "VHD"},
         {"positions", "THD"},
         {"matrices", "LM"},
         {"vectors", "LB"},
         {"final_norm", "2HD"},
         {"prompt", "P"},
         {"uniforms", "N"}},
        {"tokens", "N"},
        {{"logits", "V"}},
        {{'T', length}, {'M', matrix_elements}, {'B', vector_elements}, {'2', [](const Shape&) {
                                                                           return size_t{2};
                                                                         }}}};
    layout.settings = Sampling::layout().settings;
    constexpr size_t kTopK = 1;        // Its place among the settings.
    layout.settings[kTopK].usual = 1;  // The likeliest token, every time.
    layout.prepare = imitate_a_model;
    layout.kept_letters = layout.letters;
    return layout;
  }

  // After the state come rows of the width: one each for a token, its norm and its attention, four
  // for the hidden values, and for each layer and token a query, a key and a value.
  static size_t workspace_floats(const Shape& size) {
    constexpr size_t kRowsOfAStep = 1 + 1 + 1 + 4;
    return kStateFloats +
           (kRowsOfAStep + 3 * element_count({size[kLayers], length(size)})) * width(size);
  }

  static References reference(const std::vector<Array>& inputs, const Settings& settings) {
    const Shape size = size_of_model(inputs);
    refuse_nonsense(inputs, size);
    std::vector<Array> widened;
    widened.reserve(3);
    const auto floats = [&](const Array& array) {
      if (array.is_float()) return array.values.data();
      return std::as_const(widened.emplace_back(converted(array, Type::kFloat32))).values.data();
    };
    Gpt2OnTheCpu model({floats(inputs[kEmbedding]), floats(inputs[kPositions]),
                        floats(inputs[kMatrices]), floats(inputs[kVectors]),
                        floats(inputs[kFinalNorm]), narrow(size[kLayers]), narrow(size[kHeads]),
                        narrow(size[kHeadSize]), narrow(size[kVocabulary])});
    for (size_t i = 0; i < size[kPromptLength]; ++i)
      model.read(static_cast<size_t>(inputs[kPrompt][i]));

    const Expected unknown{0, 0, /*known=*/false};
    References expected{std::vector(size[kNewTokens], unknown),
                        std::vector(size[kVocabulary], unknown)};
    const double affordable =
        kReferenceLimit / static_cast<double>(inputs[kEmbedding].size() + inputs[kMatrices].size());
    for (size_t i = 0; i < size[kNewTokens] && static_cast<double>(i) < affordable; ++i) {
      if (i > 0) model.read(static_cast<size_t>(expected[kTokens][i - 1].value));
      const std::vector<Expected> logits = model.logits();
      if (i + 1 == size[kNewTokens]) expected[kLogits] = logits;
      expected[kTokens][i] = draw(logits, static_cast<float>(inputs[kUniforms][i]), settings);
      if (expected[kTokens][i].tolerance > 0) break;  // From here on, more than one text is right.
    }
    return expected;
  }

  // One token, or a range of them if logits within their tolerance could draw another. To find
  // out, the logits before it are raised and the others lowered, and then those after it.
  static Expected draw(const std::vector<Expected>& logits, float uniform,
                       const Settings& settings) {
    const auto draw_with = [&](const auto& push) {
      Array row{{1, logits.size()}, std::vector<float>(logits.size())};
      for (size_t i = 0; i < logits.size(); ++i) {
        row.values[i] = static_cast<float>(logits[i].value +
                                           push(static_cast<double>(i)) * logits[i].tolerance);
      }
      return Sampling::reference({row, Array{{1}, {uniform}}}, settings)[0];
    };
    const Expected plain = draw_with([](double) { return 0.0; });
    const Expected early = draw_with([&](double i) { return i < plain.value ? 1.0 : -1.0; });
    const Expected late = draw_with([&](double i) { return i > plain.value ? 1.0 : -1.0; });
    double first = HUGE_VAL;
    double last = 0;
    for (const Expected& each : {plain, early, late}) {
      first = std::min(first, each.value - each.tolerance);
      last = std::max(last, each.value + each.tolerance);
    }
    return {(first + last) / 2, static_cast<float>((last - first) / 2)};
  }

 protected:
  static unsigned narrow(size_t extent) { return static_cast<unsigned>(extent); }

 private:
  static Shape size_of_model(const std::vector<Array>& inputs) {
    const Shape& embedding = inputs[kEmbedding].shape;
    const size_t vocabulary = embedding[0], heads = embedding[1], head_size = embedding[2];
    const size_t layers = inputs[kMatrices].shape[0];
    return {layers, heads, head_size, vocabulary, inputs[kPrompt].size(), inputs[kUniforms].size()};
  }

  static void refuse_nonsense(const std::vector<Array>& inputs, const Shape& size) {
    if (std::count(size.begin() + kHeads, size.end(), 0) > 0) {
      throw bad_input("of the size " + describe(size) + ", only the layers may be 0");
    }
    if (size[kHeadSize] % 4 != 0 || size[kHeadSize] > kMostHeadSize || width(size) > kMostWidth) {
      throw bad_input(
          printed("the head size must be a multiple of 4 up to %zu, and the width at "
                  "most %zu",
                  kMostHeadSize, kMostWidth));
    }
    if (size[kVocabulary] > 1 << 23 || length(size) > 1 << 23) {
      throw bad_input("a vocabulary, and a text, can have at most 2^23 tokens");
    }
    for (size_t i = 0; i < size[kPromptLength]; ++i) {
      const double token = inputs[kPrompt][i];
      if (token >= 0 && token < static_cast<double>(size[kVocabulary])) continue;
      throw bad_input(
          printed("prompt[%zu] is %g, and there are %zu tokens", i, token, size[kVocabulary]));
    }
    for (size_t i = 0; i < size[kNewTokens]; ++i) {
      const double uniform = inputs[kUniforms][i];
      if (uniform >= 0 && uniform < 1) continue;
      throw bad_input(printed("uniforms[%zu] is %g, which is not in [0, 1)", i, uniform));
    }
  }

  // Scales the weights so that each product keeps its input's size, and brings the gammas near 1.
  static void imitate_a_model(std::vector<Array>& inputs, Random& random) {
    using Model = Gpt2Model<float>;
    const size_t width = inputs[kFinalNorm].size() / 2;
    if (width == 0 || inputs[kEmbedding].size() == 0) return;
    const double scale = 2 / std::sqrt(width);
    for (Array* weights : {&inputs[kEmbedding], &inputs[kPositions], &inputs[kMatrices]}) {
      for (size_t i = 0, count = weights->size(); i < count; ++i)
        weights->set(i, scale * (*weights)[i]);
    }
    for (Array* vectors : {&inputs[kVectors], &inputs[kFinalNorm]}) {
      for (size_t i = 0; i < vectors->size(); ++i) {
        // The final norm starts with a gamma, as a layer does.
        const size_t row = i / width % Model::kRowsInALayer;
        const bool is_gamma = row == Model::kAttentionGamma || row == Model::kNetworkGamma;
        vectors->values[i] = vectors->values[i] / 8 + (is_gamma ? 1.0f : 0.0f);
      }
    }
    for (size_t i = 0; i < inputs[kPrompt].size(); ++i) {
      inputs[kPrompt].set(i, static_cast<double>(random.below(inputs[kEmbedding].shape[0])));
    }
    for (float& uniform : inputs[kUniforms].values)
      uniform = static_cast<float>(random.below(1 << 24)) * 0x1p-24f;
  }
};

template <typename T>
struct Gpt2 : Gpt2Base {
  using Launcher = void(const T* embedding, const T* positions, const T* matrices,
                        const float* vectors, const float* final_norm, const int* prompt,
                        const float* uniforms, int* tokens, float* logits, size_t layers,
                        size_t heads, size_t head_size, size_t vocabulary, size_t prompt_length,
                        size_t count, float temperature, size_t top_k, float top_p, Env env);
  static Variants<Gpt2> variants();

  static void call(const std::function<Launcher>& launch, const Operands& arrays, const Shape& size,
                   Env env) {
    call_in_order(launch, arrays, size, env);
  }

  // Every token but the last passes through the layers, and each new one comes from the embedding.
  // No cache holds a real model, so they count every time. So do the keys and values.
  static Work work(const Shape& size) {
    const auto steps = static_cast<double>(std::max<size_t>(length(size), 1) - 1);
    const auto columns = static_cast<double>(size[kLayers]) * static_cast<double>(width(size));
    const double weights =
        steps * static_cast<double>(size[kLayers]) * static_cast<double>(matrix_elements(size)) +
        static_cast<double>(size[kNewTokens]) *
            static_cast<double>(element_count({size[kVocabulary], width(size)}));
    const double cached = steps * (steps + 1) * columns;
    return {sizeof(T) * weights + sizeof(float) * cached, 2 * (weights + cached)};
  }

  // A variant from a function that takes the launcher's nineteen parameters as one.
  static Variant<Gpt2> variant(const std::string& name, Job (*prepare)(const Generation<T>&)) {
    return prepared<Gpt2>(name, [=](auto... arguments) { return prepare(gather(arguments...)); });
  }

 private:
  static Generation<T> gather(const T* embedding, const T* positions, const T* matrices,
                              const float* vectors, const float* final_norm, const int* prompt,
                              const float* uniforms, int* tokens, float* logits, size_t layers,
                              size_t heads, size_t head_size, size_t vocabulary,
                              size_t prompt_length, size_t count, float temperature, size_t top_k,
                              float top_p, Env env) {
    const Gpt2Model<T> model{embedding,     positions,         matrices,
                             vectors,       final_norm,        narrow(layers),
                             narrow(heads), narrow(head_size), narrow(vocabulary)};
    return {model,         prompt,      uniforms, tokens, logits, narrow(prompt_length),
            narrow(count), temperature, top_k,    top_p,  env};
  }
};

}  // namespace cuda100
