// Everything that a day hands to the harness.
#pragma once

#include <functional>

#include "harness/table.hpp"
#include "harness/trial.hpp"

namespace cuda100 {

struct Plan {
  int day;
  Spec spec;
  Shape default_size;
  std::vector<Solution> variants = {};
  std::optional<Solution> library = {};
  void (*demonstration)() = nullptr;
  std::vector<std::function<Table(Trial&)>> experiments = {};
  std::vector<Table (*)()> isolated_experiments = {};
  std::vector<Plan> other_types = {};  // The same problem with other elements, for --type.
  bool is_rival_the_ceiling = false;   // Even if there is a library.

  Type type() const { return spec.layout.inputs[0].type; }
};

// "float32, int32".
inline std::string types_of(const Plan& plan) {
  std::vector<std::string> names{name_of(plan.type())};
  for (const Plan& other : plan.other_types) {
    const std::string name = name_of(other.type());
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return join(names, ", ");
}

// What the simulator can check in a second or two.
constexpr Work kSimulatedWork{/*bytes=*/1 << 19, /*flops=*/1 << 22};

inline bool is_long_for_the_simulator(const Work& work, double times = 32) {
  return work.bytes > times * kSimulatedWork.bytes || work.flops > times * kSimulatedWork.flops;
}

inline Shape default_size_here(const Plan& plan) {
  const Layout& layout = plan.spec.layout;
  Shape size = plan.default_size;
  while (kSimulated && is_long_for_the_simulator(plan.spec.work(size), /*times=*/1)) {
    const Shape before = size;
    for (size_t i = 0; i < size.size(); ++i) {
      if (layout.kept_letters.find(layout.letters[i]) == std::string::npos)
        size[i] = (size[i] + 1) / 2;
    }
    if (size == before) break;
  }
  return size;
}

}  // namespace cuda100
