// A Trial is one set of inputs and their reference. It runs any variant on them and says what went
// wrong. A day's main program and its tests both use it, so both mean the same by "right".
#pragma once

#include <unistd.h>

#include <utility>

#include "core/random.hpp"
#include "core/stream.hpp"
#include "harness/benchmark.hpp"
#include "harness/guarded.hpp"
#include "harness/problem.hpp"

namespace cuda100 {

inline std::vector<Array> random_inputs(const Layout& layout, const Shape& size, std::uint64_t seed,
                                        Data data) {
  Random random(seed);
  std::vector<Array> inputs;
  for (const Operand& input : layout.inputs) {
    inputs.push_back(random.array(layout.shape_of(input, size), data, input.type));
  }
  if (layout.prepare != nullptr) layout.prepare(inputs, random);
  return inputs;
}

class Trial {
 public:
  // Optional inputs may be left off the end. Without settings, each has its default.
  Trial(const Spec& spec, std::vector<Array> inputs, const Settings& settings = {})
      : spec_(spec),
        inputs_(std::move(inputs)),
        settings_(settings.empty() ? spec.layout.usual_settings() : settings),
        size_(spec_.layout.size_from(shapes_of(inputs_))),
        references_(spec.reference(inputs_, settings_)),
        workspace_(Memory::kDevice, spec.workspace_floats(size_)),
        offsets_(inputs_.size() + references_.size()) {
    for (const Operand& output : spec_.layout.outputs()) {
      outputs_.push_back({spec_.layout.shape_of(output, size_), {}, output.type});
    }
  }

  Trial(const Spec& spec, const Shape& size, std::uint64_t seed = 1, Data data = Data::kUniform,
        const Settings& settings = {})
      : Trial(spec, random_inputs(spec.layout, size, seed, data), settings) {
    if (data == Data::kSmallIntegers && spec.sums) demand_exact();
  }

  const Spec& spec() const { return spec_; }
  const Shape& size() const { return size_; }
  const std::vector<Array>& inputs() const { return inputs_; }
  const Settings& settings() const { return settings_; }
  const References& references() const { return references_; }
  Env env() const { return {stream_, workspace_.data()}; }

  Work work() const {
    Work needed = spec_.work(size_);
    if (spec_.layout.share_of_flops) needed.flops *= spec_.layout.share_of_flops(settings_);
    return needed;
  }

  // Of the last check.
  const std::vector<Array>& outputs() const { return outputs_; }
  const Array& output() const { return outputs_[0]; }

  // For inputs that leave nothing to round.
  void demand_exact() {
    for (std::vector<Expected>& reference : references_) {
      for (Expected& expected : reference) expected.tolerance = 0;
    }
  }

  // Shifts each input, and then each output, this many elements off its alignment.
  void misalign(const std::vector<size_t>& offsets) {
    offsets_ = offsets;
    for (std::vector<GuardedArray>& arrays : arrays_) arrays.clear();
  }

  // Fills the gaps of a sampled reference from the last output, which must have passed.
  void trust_output() {
    // A narrow output has been rounded, so it may be half a step from the sum that it stands for.
    const Type type = output().type;
    const double rounding = type == Type::kBfloat16 ? 0x1p-8 : type == Type::kFloat16 ? 0x1p-11 : 0;
    for (size_t index = 0; index < references_[0].size(); ++index) {
      Expected& expected = references_[0][index];
      if (expected.known) continue;
      expected = {output()[index], expected.tolerance};
      if (expected.tolerance > 0)
        expected.tolerance += static_cast<float>(rounding * std::abs(expected.value));
    }
  }

  // Runs the variant on fresh copies of the inputs. Returns what is wrong, or "" if nothing is.
  std::string check(const Solution& variant) {
    const std::vector<GuardedArray>& arrays = arrays_in(variant.memory);
    for (size_t i = 0; i < inputs_.size(); ++i) {
      arrays[i].poison(stream_);
      arrays[i].upload(inputs_[i], stream_);
    }
    const Job run = job(variant);
    if (guards_enabled()) workspace_.poison(stream_);
    // The output is poisoned late. Work that does not wait for the stream runs first, and is lost.
    CHECK_CUDA(cudaLaunchHostFunc(stream_, pause, nullptr));
    for (size_t i = inputs_.size(); i < arrays.size(); ++i) arrays[i].poison(stream_);

    const std::uint64_t faults_before = sim::fault_count();
    sim::expect_faults(variant.intent == Intent::kWrongOnPurpose);
    run();
    CHECK_CUDA(cudaGetLastError());
    CHECK_CUDA(cudaStreamSynchronize(stream_));
    for (size_t i = 0; i < outputs_.size(); ++i) {
      arrays[inputs_.size() + i].download(outputs_[i], stream_);
    }
    CHECK_CUDA(cudaDeviceSynchronize());
    sim::expect_faults(false);

    if (sim::fault_count() != faults_before) return sim::latest_fault();
    const std::string damage = find_damage(arrays);
    return damage.empty() ? find_mismatch() : damage;
  }

  // The bare call, for timing. Check the variant first: that is what fills the inputs.
  Job job(const Solution& variant) {
    const std::vector<GuardedArray>& arrays = arrays_in(variant.memory);
    Operands operands{{}, arrays[inputs_.size()].data(), {}, settings_};
    for (size_t i = 0; i < arrays.size(); ++i) {
      if (i < inputs_.size()) operands.inputs.push_back(arrays[i].data());
      if (i > inputs_.size()) operands.more_outputs.push_back(arrays[i].data());
    }
    operands.inputs.resize(spec_.layout.inputs.size());
    return variant.job(operands, size_, env());
  }

  // Checks and then times one variant. A wrong result is a Failure.
  Timing measure(const Solution& variant) {
    const std::string fault = check(variant);
    if (!fault.empty()) throw Failure(kWrong, variant.name + ": " + fault);
    // The simulator has no time to give, and the check has just run the variant.
    return time_job(kSimulated ? Job([] {}) : job(variant), stream_);
  }

  // The same, as GB/s.
  double bandwidth(const Solution& variant) {
    return measure(variant).rate(spec_.work(size_).bytes);
  }

 private:
  static std::vector<Shape> shapes_of(const std::vector<Array>& arrays) {
    std::vector<Shape> shapes;
    for (const Array& array : arrays) shapes.push_back(array.shape);
    return shapes;
  }

  static void pause(void*) { usleep(1000); }

  // The inputs and then the outputs, allocated on first use.
  const std::vector<GuardedArray>& arrays_in(Memory memory) {
    std::vector<GuardedArray>& arrays = arrays_[static_cast<int>(memory)];
    for (size_t i = arrays.size(); i < inputs_.size() + outputs_.size(); ++i) {
      const Array& array = i < inputs_.size() ? inputs_[i] : outputs_[i - inputs_.size()];
      arrays.emplace_back(memory, element_count(array.shape), offsets_.at(i), array.type);
    }
    return arrays;
  }

  std::string name_of_output(size_t index) const { return spec_.layout.outputs()[index].name; }

  std::string find_mismatch() const {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const std::string mismatch = compare(outputs_[i], references_[i]);
      if (!mismatch.empty())
        return (outputs_.size() > 1 ? name_of_output(i) + ": " : "") + mismatch;
    }
    return "";
  }

  std::string find_damage(const std::vector<GuardedArray>& arrays) const {
    for (size_t i = 0; i < arrays.size(); ++i) {
      const bool is_input = i < inputs_.size();
      const std::string name =
          is_input ? spec_.layout.inputs[i].name : name_of_output(i - inputs_.size());
      const std::string stray = arrays[i].stray_store(stream_);
      if (!stray.empty()) return "wrote outside " + name + ", to " + stray;
      if (is_input && !arrays[i].equals(inputs_[i], stream_)) return "changed its input " + name;
    }
    const std::string stray = workspace_.stray_store(stream_);
    return stray.empty() ? "" : "wrote outside the workspace, to " + stray;
  }

  Spec spec_;
  std::vector<Array> inputs_;
  Settings settings_;
  Shape size_;
  References references_;
  std::vector<Array> outputs_;
  Stream stream_;
  GuardedArray workspace_;
  std::vector<size_t> offsets_;
  std::vector<GuardedArray> arrays_[3];  // For each kind of Memory.
};

}  // namespace cuda100
