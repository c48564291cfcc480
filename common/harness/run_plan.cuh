// The main program of every day.
#pragma once

#include <cstdio>

#include "harness/child_process.hpp"
#include "harness/report_json.hpp"
#include "harness/request.hpp"
#include "harness/turns.hpp"

#ifndef CUDA100_SIMULATOR
#include "baselines/ceilings.cuh"
#endif

namespace cuda100 {

inline void print_now(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

inline void require_gpu() {
  const std::string reason = why_no_gpu();
  if (!reason.empty()) throw Failure(kCannotRun, reason + "; see scripts/doctor");
}

inline std::vector<Table> run_isolated_experiments(const Plan& plan) {
  std::vector<Table> tables;
  if (kSimulated && !sim::is_checking()) return tables;  // Under --fast, a fault is a crash.
  for (const auto experiment : plan.isolated_experiments) {
    tables.push_back(in_child_process([&] {
      require_gpu();
      sim::expect_faults(true);
      return experiment();
    }));
  }
  return tables;
}

// A fault that an earlier trial found stays in the report.
inline void check_all(const Plan& plan, const Request& request, Trial& trial, Report& report,
                      bool counted) {
  report.work = trial.work();
  const double amount = plan.spec.bound == Bound::kMemory ? report.work.bytes : report.work.flops;
  const auto check = [&](const Solution& solution, Result& result) {
    if (counted) sim::start_counting();
    const std::string fault = trial.check(solution);
    result = {solution.name, result.fault.empty() ? fault : result.fault, amount, solution.intent};
    if (counted) result.counts = sim::stop_counting_by_name();
  };
  if (plan.library && !plan.library->is_available()) {
    report.unavailable = plan.library->name;
  } else if (plan.library) {
    if (!report.library) report.library = Result{};
    check(*plan.library, *report.library);
    if (!report.library->failed()) trial.trust_output();
  }
  report.variants.resize(request.variants.size());
  for (size_t i = 0; i < report.variants.size(); ++i)
    check(request.variants[i], report.variants[i]);
}

template <typename Ceiling>
void time_all(const Plan& plan, const Request& request, Trial& trial, const Ceiling& ceiling,
              Report& report) {
  const cudaStream_t stream = trial.env().stream;
  report.ceiling = {Ceiling::kName, ceiling.check(stream), ceiling.amount()};

  std::vector<Job> jobs;
  std::vector<Result*> results;
  const auto enter = [&](Result& result, const Job& job) {
    if (!result.deserves_timing()) return;
    jobs.push_back(job);
    results.push_back(&result);
  };
  for (size_t i = 0; i < report.variants.size(); ++i) {
    enter(report.variants[i], trial.job(request.variants[i]));
  }
  if (report.library) enter(*report.library, trial.job(*plan.library));
  enter(report.ceiling, [&] { ceiling.launch(stream); });

  const std::vector<Timing> timings = time_jobs(jobs, stream);
  for (size_t i = 0; i < jobs.size(); ++i) results[i]->timing = timings[i];
}

inline ExitStatus teach(const Plan& plan, const Options& options) {
  share_the_card();
  Request request(plan, options);
  const bool whole_lesson = !options.variant;
  const auto isolated = whole_lesson ? run_isolated_experiments(plan) : std::vector<Table>{};

  require_gpu();
  const bool memory_bound = plan.spec.bound == Bound::kMemory;
  // A problem that reads its arrays again and again may move more bytes than a card has. A copy of
  // a gigabyte shows the ceiling as well as any longer one.
  const double longest_copy = std::max(request.all_bytes(), 1e9);
  const double copied_bytes =
      memory_bound ? std::min(plan.spec.work(request.size).bytes, longest_copy) : 0;
  require_memory(request.size, "GPU", request.device_bytes() + copied_bytes, free_device_bytes());
  if (sim::is_checking() && is_long_for_the_simulator(plan.spec.work(request.size))) {
    std::fputs("note: the simulator checks every access, so this size will take long; see --fast\n",
               stderr);
  }
  if (whole_lesson && plan.demonstration && !options.json) plan.demonstration();

  Report report{plan.day, device_name(), request.size, request.seed, plan.spec.bound, plan.type()};
  report.is_rival_the_ceiling = plan.is_rival_the_ceiling;
  if (plan.spec.sums && request.seed) {
    // The rounding error allowed to a long sum could hide a lost term. These inputs allow none.
    Trial exact(plan.spec, request.size, *request.seed, Data::kSmallIntegers, options.settings);
    check_all(plan, request, exact, report, /*counted=*/false);
  }
  Trial trial(plan.spec, request.take_inputs(), options.settings);
  check_all(plan, request, trial, report, /*counted=*/true);
  std::vector<Array> last_outputs;
  if (request.wants_outputs()) last_outputs = trial.outputs();
  wait_for_own_turn();
#ifndef CUDA100_SIMULATOR
  if (memory_bound) {
    time_all(plan, request, trial, DeviceCopy(copied_bytes, trial.inputs()[0]), report);
  } else {
    time_all(plan, request, trial, PeakArithmetic(), report);
  }
#endif
  if (!options.json) print_now(to_text(report));

  const auto show = [&](const Table& table) {
    report.tables.push_back(table);
    if (!options.json) print_now("\n" + to_text(table));
  };
  if (whole_lesson && !report.failed()) {
    for (const auto& experiment : plan.experiments) {
      const std::uint64_t readings = sim::clock_readings();
      const Table table = experiment(trial);
      // On the simulator an experiment still checks its kernels, but its times mean nothing.
      if (!kSimulated || sim::clock_readings() == readings) show(table);
    }
    for (const Table& table : isolated) show(table);
  }
  if (request.wants_outputs() && !report.failed()) request.write(std::move(last_outputs));
  if (options.json) print_now(json::report(report) + "\n");
  return report.failed() ? kWrong : kRight;
}

inline int run_plan(const Plan& plan, int argc, char** argv) {
  try {
    const Options options = parse_options({argv + 1, argv + argc}, plan.spec.layout);
    if (!options.help) return teach(choose_type(plan, options), options);
    print_now(help_text(plan.day, plan.spec.layout, default_size_here(plan),
                        names_of(plan.variants), types_of(plan)));
    return kRight;
  } catch (...) {
    const Failure failure = current_failure();
    std::fprintf(stderr, "error: %s\n", failure.what());
    return failure.status;
  }
}

}  // namespace cuda100
