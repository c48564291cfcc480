// Day 98: Train a classifier
//
// A network of three layers learns from nothing to tell classes apart: spirals, or your own table.
// Its products, loss and optimiser are earlier days' kernels. What is new is the backward pass that
// joins them, and the proof that it is right. A step is 31 launches with almost nothing to do, so
// it is launches that bound it, and not arithmetic.
//
// Builds on: 21, 56, 70, 72, 83, 85
// Curves: learning:loss,log-y learning:accuracy
// Small run: --size 70x3 --steps 2
// Build: nvcc -O3 -arch=native -Icommon days/098-train-classifier/train_classifier.cu

#include <memory>

#include "common.cuh"
#include "core/finite_differences.hpp"
#include "kernels/adamw.cuh"
#include "kernels/cross_entropy.cuh"
#include "kernels/graph.cuh"
#include "kernels/products.cuh"
#include "problems/classifier.hpp"

using namespace cuda100;
using namespace cuda100::kernels;

constexpr unsigned kBlockSize = 256;

// Forward, after a layer's product. The last layer has no tanh: its sums are the logits.
__global__ void activate(float* sums, const float* biases, size_t count, size_t width, bool bend) {
  const size_t i = size_t{blockIdx.x} * kBlockSize + threadIdx.x;
  if (i >= count) return;
  const float sum = sums[i] + biases[i % width];
  sums[i] = bend ? tanhf(sum) : sum;
}

// Backward, by the chain rule. The slope of y = tanh(sum) is 1 - y^2, so the sum need not be kept.
__global__ void through_tanh(float* slopes, const float* y, size_t count) {
  const size_t i = size_t{blockIdx.x} * kBlockSize + threadIdx.x;
  if (i < count) slopes[i] *= 1.0f - y[i] * y[i];
}

// A block copies one picked row. All the data stays on the GPU, so no step waits for the host.
__global__ void gather(const float* x, const int* targets, const int* picks, float* batch_x,
                       int* batch_targets, size_t features) {
  const size_t row = picks[blockIdx.x];
  for (size_t col = threadIdx.x; col < features; col += blockDim.x)
    batch_x[blockIdx.x * features + col] = x[row * features + col];
  if (threadIdx.x == 0) batch_targets[blockIdx.x] = targets[row];
}

// A thread to a row, which it puts back in the input's order and the input's labels.
__global__ void decide(const float* logits, const int* origins, const int* labels, int* predictions,
                       float* confidence, size_t rows, size_t classes) {
  const size_t row = size_t{blockIdx.x} * kBlockSize + threadIdx.x;
  if (row >= rows) return;
  const float* const own = logits + row * classes;
  size_t best = 0;
  for (size_t col = 1; col < classes; ++col) best = own[col] > own[best] ? col : best;
  float sum = 0.0f;
  for (size_t col = 0; col < classes; ++col) sum += expf(own[col] - own[best]);
  predictions[origins[row]] = labels[best];
  confidence[origins[row]] = 1.0f / sum;
}

// Everything that training needs, allocated once. No method waits for the GPU.
struct Network {
  // The input of layer l is the output of layer l - 1, and is kept for the backward pass.
  void forward(const float* input, size_t rows) const {
    for (size_t l = 0; l < kLayers; ++l) {
      const Layer& layer = layers[l];
      float* const output = outputs[l].data();
      const size_t count = rows * layer.outputs;
      multiply(input, p.data() + layer.weights, output, rows, layer.outputs, layer.inputs, env());
      activate<<<blocks_for(count, kBlockSize), kBlockSize, 0, stream>>>(
          output, p.data() + layer.biases(), count, layer.outputs, l + 1 < kLayers);
      input = output;
    }
    CHECK_CUDA(cudaGetLastError());
  }

  // Given dy, the loss's slopes along the sums y = x w + b of a layer:
  //   dw = x^T dy      db = the sum of dy's rows      dx = dy w^T
  void backward() const {
    for (size_t l = kLayers; l-- > 0;) {
      const Layer& layer = layers[l];
      const float* const input = l == 0 ? batch_x.data() : outputs[l - 1].data();
      const float* const dy = slopes[l].data();
      multiply_at_b(input, dy, g.data() + layer.weights, layer.inputs, layer.outputs, kBatchRows,
                    env());
      sum_rows(dy, g.data() + layer.biases(), kBatchRows, layer.outputs, env());
      if (l == 0) break;  // The data is not learnt, so it needs no dx.
      float* const dx = slopes[l - 1].data();
      const size_t count = kBatchRows * layer.inputs;
      multiply_a_bt(dy, p.data() + layer.weights, dx, kBatchRows, layer.inputs, layer.outputs,
                    env());
      through_tanh<<<blocks_for(count, kBlockSize), kBlockSize, 0, stream>>>(dx, input, count);
    }
    CHECK_CUDA(cudaGetLastError());
  }

  // The mean loss of some rows of the last forward pass, and the last layer's dy.
  void find_loss(const int* wanted, size_t first, size_t rows) const {
    const size_t classes = labels.size();
    launch_cross_entropy(outputs.back().data() + first * classes, wanted + first, loss.data(),
                         slopes.back().data(), rows, classes, env());
  }

  void find_batch_loss() const {
    forward(batch_x.data(), kBatchRows);
    find_loss(batch_targets.data(), 0, kBatchRows);
  }

  // 27 launches, whose arguments are the same in every step.
  void find_gradient() const {
    find_batch_loss();
    backward();
  }

  void pick_batch(size_t step) const {
    gather<<<kBatchRows, kWarpSize, 0, stream>>>(x.data(), targets.data(),
                                                 picks.data() + step * kBatchRows, batch_x.data(),
                                                 batch_targets.data(), layers[0].inputs);
    CHECK_CUDA(cudaGetLastError());
  }

  void update(size_t step) const {
    launch_adamw(p.data(), g.data(), m.data(), v.data(), p.data(), m.data(), v.data(), norm.data(),
                 p.size(), schedule.at(step), env());
  }

  void start_afresh() const {
    CHECK_CUDA(cudaMemcpyAsync(p.data(), first_p.data(), p.bytes(), cudaMemcpyDefault, stream));
    CHECK_CUDA(cudaMemsetAsync(m.data(), 0, m.bytes(), stream));
    CHECK_CUDA(cudaMemsetAsync(v.data(), 0, v.bytes(), stream));
  }

  // For the first rows, in the data set's order.
  void predict(int* predictions, float* confidence, size_t rows) const {
    forward(x.data(), rows);
    decide<<<blocks_for(rows, kBlockSize), kBlockSize, 0, stream>>>(
        outputs.back().data(), origins.data(), labels.data(), predictions, confidence, rows,
        labels.size());
    CHECK_CUDA(cudaGetLastError());
  }

  Network(const Dataset& data, Schedule plan, cudaStream_t on)
      : stream(on),
        schedule(plan),
        layers(layers_for(data.features, data.labels.size())),
        x(data.x),
        targets(data.targets),
        origins(data.origins),
        labels(data.labels),
        picks(data.picks(plan.steps * kBatchRows)) {
    size_t floats = kNormBlocks + 1 + data.rows();  // Enough for AdamW, and for the loss.
    for (const Layer& layer : layers) {
      outputs.emplace_back(std::max(data.rows(), kBatchRows) * layer.outputs);
      slopes.emplace_back(outputs.back().size());
      for (const size_t rows : {kBatchRows, data.labelled, data.rows()})
        floats = std::max(floats, layer_floats(rows, layer.inputs, layer.outputs));
    }
    workspace = DeviceBuffer<float>(floats);
  }

  Env env() const { return {stream, workspace.data()}; }

  cudaStream_t stream;
  Schedule schedule;
  Layers layers;
  DeviceBuffer<float> x;
  DeviceBuffer<int> targets, origins, labels, picks;
  DeviceBuffer<float> first_p{first_parameters(layers)};
  DeviceBuffer<float> p{first_p.size()}, g{p.size()}, m{p.size()}, v{p.size()};
  DeviceBuffer<float> batch_x{kBatchRows * layers[0].inputs};
  DeviceBuffer<int> batch_targets{kBatchRows};
  DeviceBuffer<float> loss{1}, norm{1}, workspace{0};
  std::vector<DeviceBuffer<float>> outputs, slopes;  // Of each layer.
};

// The two ways to put a gradient's launches on the stream: one by one, or as day 85's graph.
Job by_launches(Network& network) {
  return [&network] { network.find_gradient(); };
}

// A graph keeps the arguments that it was captured with. So it reads a batch that is always in the
// same place, and the update, whose learning rate changes, stays outside.
Job by_graph(Network& network) {
  const cudaStream_t stream = network.stream;
  const Executable graph = instantiate(capture([&](cudaStream_t capturing) {
    network.stream = capturing;
    network.find_gradient();
  }));
  network.stream = stream;
  return [=] { CHECK_CUDA(cudaGraphLaunch(graph.get(), stream)); };
}

template <Job (*kQueue)(Network&)>
Job prepare_training(const float* x, const int* labels, int* predictions, float* confidence,
                     float* first_losses, size_t rows, size_t features, size_t steps, double lr,
                     Env env) {
  Array given_x = zeros({rows, features}, Type::kFloat32);
  std::vector<int> given_labels(rows);
  copy_and_wait(given_x.values.data(), x, rows * features, env.stream);
  copy_and_wait(given_labels.data(), labels, rows, env.stream);
  const Dataset data(given_x, array_of({rows}, given_labels));
  const auto network = std::make_shared<Network>(data, Schedule{steps, lr}, env.stream);
  const Job find_gradient = kQueue(*network);

  return [=] {
    constexpr size_t kKept = Classifier::kFollowedSteps;
    CHECK_CUDA(cudaMemsetAsync(first_losses, 0, kKept * sizeof(float), env.stream));
    network->start_afresh();
    for (size_t step = 0; step < steps; ++step) {
      network->pick_batch(step);
      find_gradient();
      network->update(step);
      if (step >= kKept) continue;
      CHECK_CUDA(cudaMemcpyAsync(first_losses + step, network->loss.data(), sizeof(float),
                                 cudaMemcpyDefault, env.stream));
    }
    network->predict(predictions, confidence, rows);
  };
}

float read_loss(const Network& network) {
  float loss = 0;
  copy_and_wait(&loss, network.loss.data(), 1, network.stream);
  return loss;
}

// In the input's order. Only the data set's first `rows` are predicted.
std::vector<int> guesses_of(const Network& network, size_t rows) {
  const DeviceBuffer<int> predictions(std::vector<int>(network.origins.size()));
  const DeviceBuffer<float> confidence(predictions.size());
  network.predict(predictions.data(), confidence.data(), rows);
  return predictions.download();
}

// A wrong gradient often still learns, only worse. So each one is checked against the loss itself.
Table check_gradients(Trial& trial) {
  const Network network({trial.inputs()[0], trial.inputs()[1]}, {/*steps=*/1, /*lr=*/0},
                        trial.env().stream);
  network.start_afresh();
  network.pick_batch(0);
  network.find_gradient();
  const auto loss = [&] {
    network.find_batch_loss();
    return read_loss(network);
  };

  Table table{"gradients",
              "The first batch's loss: its slope as all of an array's values are nudged",
              {"array", "values", "by backward pass", "by finite differences"}};
  const auto check = [&](const std::string& name, size_t first, size_t end) {
    const Slopes slopes = compare_slopes(network.p.data() + first, network.g.data() + first,
                                         end - first, loss, network.stream);
    expect(slopes.agree(), "the gradient of " + name + " agrees with finite differences");
    table.rows.push_back({name, std::to_string(end - first), fixed(slopes.by_gradient, 5),
                          fixed(slopes.by_differences, 5)});
  };
  for (size_t l = 0; l < kLayers; ++l) {
    check(printed("w%zu", l), network.layers[l].weights, network.layers[l].biases());
    check(printed("b%zu", l), network.layers[l].biases(), network.layers[l].end());
  }
  return table;
}

// The loss and the accuracy on the training rows, and on those held out.
Table::Row measure(const Network& network, const Dataset& data, size_t step) {
  const std::vector<int> guesses = guesses_of(network, data.labelled);
  Table::Row cells{std::to_string(step)};
  for (const auto& [first, end] :
       {std::pair{size_t{0}, data.training}, std::pair{data.training, data.labelled}}) {
    network.find_loss(network.targets.data(), first, end - first);
    double right = 0;
    for (size_t row = first; row < end; ++row)
      right += guesses[data.origins[row]] == data.labels[data.targets[row]];
    cells.push_back(printed("%#.3g", read_loss(network)));
    cells.push_back(percent(right, static_cast<double>(end - first)));
  }
  return cells;
}

// The variants' training once more, stopping now and then to measure. It leaves the last parameters
// in `learnt`.
Table show_learning(Trial& trial, std::vector<float>& learnt) {
  const Dataset data(trial.inputs()[0], trial.inputs()[1]);
  const auto steps = static_cast<size_t>(trial.settings()[0]);
  const Network network(data, {steps, trial.settings()[1]}, trial.env().stream);
  Table table{"learning",
              printed("Learning %zu classes from %zu rows, with %zu more held out",
                      data.labels.size(), data.training, data.labelled - data.training),
              {"step", "training loss", "training accuracy", "held-out loss", "held-out accuracy"}};
  const size_t stride = std::max<size_t>(10, ceil_div(steps, 20));
  network.start_afresh();
  for (size_t step = 0; step < steps; ++step) {
    if (step % stride == 0) table.rows.push_back(measure(network, data, step));
    network.pick_batch(step);
    network.find_gradient();
    network.update(step);
  }
  table.rows.push_back(measure(network, data, steps));
  learnt = network.p.download();
  return table;
}

// A grid of points joins the data as rows without labels, which leave its split and scales alone.
Table show_regions(Trial& trial, const std::vector<float>& learnt) {
  constexpr size_t kAcross = 48;
  constexpr size_t kDown = 20;
  const size_t rows = trial.size()[0];
  if (trial.size()[1] != 2) return {"regions", "Regions are drawn only for two features", {""}};

  Array x = trial.inputs()[0];
  Array labels = trial.inputs()[1];
  double low[] = {x[0], x[1]};
  double high[] = {x[0], x[1]};
  for (size_t i = 0; i < x.size(); ++i) {
    low[i % 2] = std::min(low[i % 2], x[i]);
    high[i % 2] = std::max(high[i % 2], x[i]);
  }
  x.shape[0] = labels.shape[0] = rows + kDown * kAcross;
  x.resize(2 * x.shape[0]);
  labels.resize(labels.shape[0]);
  for (size_t i = 0; i < kDown * kAcross; ++i) {
    const size_t line = i / kAcross;
    x.set(2 * (rows + i), low[0] + (high[0] - low[0]) * (i % kAcross) / (kAcross - 1));
    x.set(2 * (rows + i) + 1, high[1] - (high[1] - low[1]) * line / (kDown - 1));
    labels.set(rows + i, Dataset::kUnlabelled);
  }
  const Dataset data(x, labels);
  const Network network(data, Schedule{}, trial.env().stream);
  copy_and_wait(network.p.data(), learnt.data(), learnt.size(), network.stream);
  const std::vector<int> guesses = guesses_of(network, data.rows());

  const std::string marks = ".o#+x=*%@~";  // With more classes, they are used again.
  const std::vector<int>& known = data.labels;
  Table table{"regions", "The class that each point of the plane is given", {""}};
  for (size_t i = 0; i < kDown * kAcross; ++i) {
    if (i % kAcross == 0) table.rows.push_back({""});
    const auto place = std::find(known.begin(), known.end(), guesses[rows + i]);
    table.rows.back()[0] += marks[(place - known.begin()) % marks.size()];
  }
  for (size_t i = 0; i < std::min(known.size(), marks.size()); ++i)
    table.columns[0] += printed("%s%c is %d", i == 0 ? "" : ", ", marks[i], known[i]);
  return table;
}

Variants<Classifier> Classifier::variants() {
  return {prepared<Classifier>("launches", prepare_training<by_launches>),
          prepared<Classifier>("graph", prepare_training<by_graph>)};
}

int main(int argc, char** argv) {
  std::vector<float> learnt;
  return Lesson<Classifier>(/*day=*/98, Classifier::usual_size())
      .showing(check_gradients)
      .showing(show_learning, learnt)
      .showing(show_regions, learnt)
      .run(argc, argv);
}
