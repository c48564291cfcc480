// GPT-2's weights, as five arrays. With C for the width, which is heads x head size:
//
//   embedding   a row of C for each token. It is also the matrix that gives the logits
//   positions   a row of C for each position
//   matrices    for each layer: qkv (3C x C), mix (C x C), expand (4C x C) and contract (C x 4C)
//   vectors     for each layer: the attention's gamma and beta, the biases of qkv and mix, the
//               network's gamma and beta, and the biases of expand and contract
//   final_norm  a gamma and a beta
//
// A matrix has a row for each output, as in torch.nn.Linear. The Hub's files hold the transposes.
#pragma once

#include <cstddef>

namespace cuda100 {

constexpr float kGpt2Epsilon = 1e-5f;

// y = weights x + bias, after a LayerNorm of x if there is a gamma. The bias too may be null.
template <typename T>
struct Linear {
  const T* weights;
  const float* bias;
  unsigned rows, cols;
  const float* gamma = nullptr;
  const float* beta = nullptr;
};

template <typename T>
struct Gpt2Layer {
  Linear<T> qkv, mix, expand, contract;
};

template <typename T>
struct Gpt2Model {
  // Where each of a layer's matrices starts, in squares of C x C.
  static constexpr size_t kQkv = 0;
  static constexpr size_t kMix = kQkv + 3;
  static constexpr size_t kExpand = kMix + 1;
  static constexpr size_t kContract = kExpand + 4;
  static constexpr size_t kSquaresInALayer = kContract + 4;

  // Where each of its vectors starts, in rows of C.
  static constexpr size_t kAttentionGamma = 0;
  static constexpr size_t kAttentionBeta = kAttentionGamma + 1;
  static constexpr size_t kQkvBias = kAttentionBeta + 1;
  static constexpr size_t kMixBias = kQkvBias + 3;
  static constexpr size_t kNetworkGamma = kMixBias + 1;
  static constexpr size_t kNetworkBeta = kNetworkGamma + 1;
  static constexpr size_t kExpandBias = kNetworkBeta + 1;
  static constexpr size_t kContractBias = kExpandBias + 4;
  static constexpr size_t kRowsInALayer = kContractBias + 1;

  const T *embedding, *positions, *matrices;
  const float *vectors, *final_norm;
  unsigned layers, heads, head_size, vocabulary;

  unsigned width() const { return heads * head_size; }

  Gpt2Layer<T> layer(size_t index) const {
    const unsigned c = width();
    const auto square = [&](size_t i) { return matrices + (index * kSquaresInALayer + i) * c * c; };
    const auto row = [&](size_t i) { return vectors + (index * kRowsInALayer + i) * c; };
    return {{square(kQkv), row(kQkvBias), 3 * c, c, row(kAttentionGamma), row(kAttentionBeta)},
            {square(kMix), row(kMixBias), c, c},
            {square(kExpand), row(kExpandBias), 4 * c, c, row(kNetworkGamma), row(kNetworkBeta)},
            {square(kContract), row(kContractBias), c, 4 * c}};
  }

  Linear<T> head() const {
    return {embedding, nullptr, vocabulary, width(), final_norm, final_norm + width()};
  }
};

}  // namespace cuda100
