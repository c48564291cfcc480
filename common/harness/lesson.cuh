// What a day's main function says: which problem it solves, and what else it wants to show.
#pragma once

#include "harness/plan.hpp"

// A bare nvcc line compiles the harness along with the day. CMake compiles it once, as
// prebuilt.cu, which halves the time from an edit to a result.
#ifdef CUDA100_PREBUILT
namespace cuda100 {
int run_prebuilt(const Plan& plan, int argc, char** argv);
}
#else
#include "harness/run_plan.cuh"
#endif

namespace cuda100 {

template <typename Problem>
Plan plan_for(int day, const Shape& default_size) {
  Plan plan{day, spec_of<Problem>(), default_size};
  for (const Solution& variant : Problem::variants()) plan.variants.push_back(variant);
  return plan;
}

template <typename Problem>
class Lesson {
 public:
  Lesson(int day, const Shape& default_size) : plan_(plan_for<Problem>(day, default_size)) {}

  // Offers the same problem with another type of element, which --type or the input files choose.
  template <typename Other>
  Lesson& also_for(const std::optional<Solution>& library = {}) {
    plan_.other_types.push_back(plan_for<Other>(plan_.day, plan_.default_size));
    plan_.other_types.back().library = library;
    return *this;
  }

  // Times the variants beside a vendor library's solution.
  Lesson& against(const Solution& library) {
    plan_.library = library;
    return *this;
  }

  // The same, but the ratio is still taken to the ceiling.
  Lesson& beside(const Solution& library) {
    plan_.is_rival_the_ceiling = true;
    return against(library);
  }

  // Adds an experiment. Experiments run when every variant has passed, and not under --variant.
  Lesson& showing(Table (*experiment)(Trial&)) {
    plan_.experiments.emplace_back(experiment);
    return *this;
  }

  // The same, for one that is also handed `state`, which must last until the run ends. Experiments
  // run in the order given, so one can leave something there for the next.
  template <typename Experiment, typename State>
  Lesson& showing(Experiment experiment, State& state) {
    plan_.experiments.emplace_back(
        [experiment, &state](Trial& trial) { return experiment(trial, state); });
    return *this;
  }

  // Adds an experiment that ruins its CUDA context, and so gets a process of its own.
  Lesson& showing_in_child_process(Table (*experiment)()) {
    plan_.isolated_experiments.push_back(experiment);
    return *this;
  }

  // Adds a demonstration that prints for itself. It runs first, and not under --variant or --json.
  Lesson& opening_with(void (*demonstration)()) {
    plan_.demonstration = demonstration;
    return *this;
  }

  // Reads the options, checks each variant against the CPU, times those that are right, and runs
  // the experiments. Returns the exit status.
  int run(int argc, char** argv) const {
#ifdef CUDA100_PREBUILT
    return run_prebuilt(plan_, argc, argv);
#else
    return run_plan(plan_, argc, argv);
#endif
  }

 private:
  Plan plan_;
};

}  // namespace cuda100
