// Day 86: Data that does not fit
//
// Day 2 overlapped its copies, but kept whole arrays on the device. Here the device has a budget,
// so chunks pass through a ring of slots. Uploads, kernels and downloads each have a stream, and
// events hand a slot from one to the next. With a slot for each stage, only the slowest sets the
// pace. The ring comes from a pool, which allocates and frees in stream order, with no wait.
//
// Builds on: 2, 18, 27, 35, 54
// Unpadded: the pool would count memcheck's padding against the budget
// Small run: --size 3001 --window 16
// Build: nvcc -O3 -arch=native -Icommon days/086-out-of-core/out_of_core.cu

#include <deque>
#include <memory>

#include "common.cuh"
#include "problems/rolling_rank.hpp"

using namespace cuda100;

constexpr unsigned kBlockSize = 256;
constexpr size_t kStages = 3;

// Ranks one chunk, which starts at x. In front of x lie `halo` values from before the chunk.
__global__ void rank_chunk(const float* x, int* ranks, size_t count, size_t halo, unsigned window) {
  const size_t i = size_t{blockIdx.x} * kBlockSize + threadIdx.x;
  if (i >= count) return;
  const unsigned depth = halo + i < window ? static_cast<unsigned>(halo + i) : window;
  const float* const earlier = x + i - depth;
  const float value = x[i];
  int rank = 0;
#pragma unroll 8
  for (unsigned j = 0; j < depth; ++j) rank += earlier[j] < value ? 1 : 0;
  ranks[i] = rank;
}

// The host's arrays, and how they are cut up. A slot holds a chunk's ranks, halo and values.
struct Task {
  const float* x;
  int* ranks;
  size_t count;
  unsigned window;
  size_t budget;  // In bytes.
  size_t slots;

  size_t chunk_size() const {
    const size_t most = (budget / sizeof(float) / slots - window) / 2;
    return std::min(count, most > kBlockSize ? most / kBlockSize * kBlockSize : most);
  }
  size_t slot_floats() const { return 2 * chunk_size() + window; }
  size_t ring_bytes() const { return slots * slot_floats() * sizeof(float); }
};

class Pipeline {
 public:
  // The host queues every chunk and waits for none. `marks`, if given, gets an event before and
  // after each stage of each chunk.
  void queue(const Task& task, float* ring, cudaStream_t stream,
             std::deque<Event>* marks = nullptr) const {
    const auto mark = [&](cudaStream_t stage) {
      if (marks != nullptr) CHECK_CUDA(cudaEventRecord(marks->emplace_back(), stage));
    };
    const size_t size = task.chunk_size();
    hand_over(stream, upload_);
    for (size_t chunk = 0, first = 0; first < task.count; ++chunk, first += size) {
      const size_t count = std::min(size, task.count - first);
      const size_t halo = std::min<size_t>(task.window, first);
      const size_t slot = chunk % task.slots;
      int* const ranks = reinterpret_cast<int*>(ring + slot * task.slot_floats());
      float* const x = ring + slot * task.slot_floats() + size + task.window;

      // This wait closes the ring. Without it, uploads would run ahead and overwrite live slots.
      if (chunk >= task.slots) CHECK_CUDA(cudaStreamWaitEvent(upload_, emptied_[slot]));
      mark(upload_);
      CHECK_CUDA(cudaMemcpyAsync(x - halo, task.x + first - halo, (halo + count) * sizeof(float),
                                 cudaMemcpyHostToDevice, upload_));
      mark(upload_);

      hand_over(upload_, compute_);
      mark(compute_);
      rank_chunk<<<blocks_for(count, kBlockSize), kBlockSize, 0, compute_>>>(x, ranks, count, halo,
                                                                             task.window);
      CHECK_CUDA(cudaGetLastError());
      mark(compute_);

      hand_over(compute_, download_);
      mark(download_);
      CHECK_CUDA(cudaMemcpyAsync(task.ranks + first, ranks, count * sizeof(int),
                                 cudaMemcpyDeviceToHost, download_));
      mark(download_);
      CHECK_CUDA(cudaEventRecord(emptied_[slot], download_));
    }
    hand_over(download_, stream);
  }

 private:
  // A wait is for the record that came last before it, so one event serves again and again.
  void hand_over(cudaStream_t from, cudaStream_t to) const {
    CHECK_CUDA(cudaEventRecord(baton_, from));
    CHECK_CUDA(cudaStreamWaitEvent(to, baton_));
  }

  Stream upload_, compute_, download_;
  Event baton_, emptied_[kStages];
};

// Freed memory stays in a pool for the next allocation. But whenever the host synchronises, the
// pool gives back to the driver all that it holds beyond its release threshold, which starts as 0.
// Plain cudaMallocAsync uses the device's default pool, which the whole program shares.
using Pool = std::shared_ptr<std::remove_pointer_t<cudaMemPool_t>>;
constexpr std::uint64_t kKeepAll = UINT64_MAX;

Pool make_pool(std::uint64_t release_threshold) {
  if (device_attribute(cudaDevAttrMemoryPoolsSupported) == 0) {
    throw Failure(kCannotRun, "this GPU or its driver has no memory pools");
  }
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;  // Which means that it never migrates.
  properties.location.type = cudaMemLocationTypeDevice;
  CHECK_CUDA(cudaGetDevice(&properties.location.id));
  cudaMemPool_t handle = nullptr;
  CHECK_CUDA(cudaMemPoolCreate(&handle, &properties));
  Pool pool(handle, cudaMemPoolDestroy);
  CHECK_CUDA(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &release_threshold));
  return pool;
}

// The ring exists from one point of `stream` to another. The other streams may use it only because
// they start after the first point, and `stream` waits for them before the second.
Job pooled_job(const Task& task, const Pool& pool, cudaStream_t stream) {
  return [=, pipeline = std::make_shared<Pipeline>()] {
    float* ring = nullptr;
    CHECK_CUDA(cudaMallocFromPoolAsync(&ring, task.ring_bytes(), pool.get(), stream));
    pipeline->queue(task, ring, stream);
    CHECK_CUDA(cudaFreeAsync(ring, stream));
  };
}

template <size_t kSlots>
Job prepare_ranks(const float* x, int* ranks, size_t count, unsigned window, double budget_mib,
                  Env env) {
  static_assert(kSlots <= kStages, "the pipeline has an event for each of kStages slots");
  const size_t budget = RollingRank::budget_bytes(count, window, budget_mib);
  return pooled_job({x, ranks, count, window, budget, kSlots}, make_pool(kKeepAll), env.stream);
}

// The trial's arrays in pinned memory, for the experiments.
class Workbench {
 public:
  explicit Workbench(const Trial& trial)
      : trial_(trial), x_(trial.size()[0]), ranks_(trial.size()[0]) {
    std::copy_n(trial.inputs()[0].values.data(), x_.size(), x_.data());
  }

  // With the budget divided by `divisor`, as far as the window allows.
  Task task(size_t slots, size_t divisor = 1) const {
    const auto window = static_cast<unsigned>(trial_.settings()[0]);
    const size_t whole = RollingRank::budget_bytes(x_.size(), window, trial_.settings()[1]);
    const size_t budget = std::max(whole / divisor, 2 * RollingRank::least_budget_bytes(window));
    return {x_.data(), ranks_.data(), x_.size(), window, std::min(budget, whole), slots};
  }

  void check(const Job& action) const {
    std::fill_n(ranks_.data(), ranks_.size(), -1);
    action();
    CHECK_CUDA(cudaStreamSynchronize(trial_.env().stream));
    expect(
        x_.size() == 0 || std::memcmp(ranks_.data(), trial_.output().data(), ranks_.bytes()) == 0,
        "the ranks do not depend on the chunks");
  }

 private:
  const Trial& trial_;
  PinnedBuffer<float> x_;
  PinnedBuffer<int> ranks_;
};

// When each stage really ran, by the events' clock.
Table draw_timeline(Trial& trial) {
  constexpr size_t kWidth = 64;
  constexpr const char* kNames[kStages] = {"upload", "kernel", "download"};
  Table table{"timeline",
              "Time runs to the right, with a letter for each chunk",
              {"slots", "", "", "busy ms"}};
  const cudaStream_t stream = trial.env().stream;
  const Workbench bench(trial);
  const Pipeline pipeline{};
  float full_width_ms = 0;  // The serial run's time.
  for (size_t slots = 1; slots <= kStages && trial.size()[0] > 0; ++slots) {
    const Task task = bench.task(slots);
    const DeviceBuffer<float> ring(task.ring_bytes() / sizeof(float));
    std::deque<Event> marks;
    bench.check([&] { pipeline.queue(task, ring.data(), stream, &marks); });
    const auto ms_at = [&](size_t mark) {
      float ms = 0;
      CHECK_CUDA(cudaEventElapsedTime(&ms, marks[0], marks[mark]));
      return ms;
    };
    if (slots == 1) full_width_ms = ms_at(marks.size() - 1);

    for (size_t stage = 0; stage < kStages; ++stage) {
      std::string line(kWidth, '.');
      double busy_ms = 0;
      for (size_t chunk = 0; chunk < marks.size() / (2 * kStages); ++chunk) {
        const float from = ms_at(2 * (chunk * kStages + stage));
        const float to = ms_at(2 * (chunk * kStages + stage) + 1);
        busy_ms += to - from;
        for (size_t column = 0; column < kWidth; ++column) {
          const double ms = (static_cast<double>(column) + 0.5) * full_width_ms / kWidth;
          if (ms >= from && ms < to) line[column] = static_cast<char>('a' + chunk % 26);
        }
      }
      table.rows.push_back({std::to_string(slots), kNames[stage], line, fixed(busy_ms, 2)});
    }
  }
  return table;
}

std::string in_mib(std::uint64_t bytes) {
  return fixed(static_cast<double>(bytes) / RollingRank::kMib, 3);
}

// A pool takes memory from the driver in large pieces. So the true peak is what it has reserved,
// and that may be more than was ever in use.
Table measure_memory(Trial& trial) {
  Table table{"memory",
              "Device memory in MiB, by the pool's own count, for arrays of " +
                  in_mib(static_cast<std::uint64_t>(trial.work().bytes)),
              {"release threshold", "budget", "peak in use", "peak reserved", "reserved after"}};
  const Workbench bench(trial);
  const auto add_row = [&](std::uint64_t threshold, const Task& task) {
    const Pool pool = make_pool(threshold);
    const auto figure = [&](cudaMemPoolAttr attribute) {
      std::uint64_t bytes = 0;
      CHECK_CUDA(cudaMemPoolGetAttribute(pool.get(), attribute, &bytes));
      return bytes;
    };
    bench.check(pooled_job(task, pool, trial.env().stream));
    expect(figure(cudaMemPoolAttrUsedMemHigh) <= task.budget, "the ring fits in the budget");
    table.rows.push_back({threshold == 0 ? "0" : "keep all", in_mib(task.budget),
                          in_mib(figure(cudaMemPoolAttrUsedMemHigh)),
                          in_mib(figure(cudaMemPoolAttrReservedMemHigh)),
                          in_mib(figure(cudaMemPoolAttrReservedMemCurrent))});
  };
  add_row(0, bench.task(kStages));
  add_row(kKeepAll, bench.task(kStages));
  add_row(kKeepAll, bench.task(kStages, /*divisor=*/8));
  return table;
}

// Each job waits for its result before the timer stops, so that giving memory back is timed too.
Table time_allocators(Trial& trial) {
  Table table{"allocators",
              "Three slots, with a new ring for every call",
              {"ring from", "budget in MiB", "chunks", "ms"}};
  const cudaStream_t stream = trial.env().stream;
  const Workbench bench(trial);
  const auto add_row = [&](const char* name, const Task& task, const Job& job) {
    const Job whole = [&] {
      job();
      CHECK_CUDA(cudaStreamSynchronize(stream));
    };
    constexpr Effort kBrief{/*warm_up_rounds=*/1, /*least_rounds=*/7, /*budget_ms=*/40};
    Timing timing;
    bench.check([&] { timing = time_jobs({whole}, stream, kBrief)[0]; });
    const size_t chunks = ceil_div(task.count, std::max<size_t>(task.chunk_size(), 1));
    table.rows.push_back(
        {name, in_mib(task.budget), std::to_string(chunks), fixed(timing.median_ms, 2)});
  };

  const Task task = bench.task(kStages);
  const Pipeline pipeline{};
  add_row("cudaMalloc", task, [&] {
    const DeviceBuffer<float> ring(task.ring_bytes() / sizeof(float));
    pipeline.queue(task, ring.data(), stream);
    CHECK_CUDA(cudaStreamSynchronize(stream));  // The ring must outlive the work.
  });
  add_row("pool, threshold 0", task, pooled_job(task, make_pool(0), stream));
  for (const size_t divisor : {1, 8, 64}) {
    const Task smaller = bench.task(kStages, divisor);
    add_row("pool, keep all", smaller, pooled_job(smaller, make_pool(kKeepAll), stream));
  }
  return table;
}

Variants<RollingRank> RollingRank::variants() {
  return {prepared<RollingRank>("serial", prepare_ranks<1>, Memory::kPinned),
          prepared<RollingRank>("two-slots", prepare_ranks<2>, Memory::kPinned),
          prepared<RollingRank>("three-slots", prepare_ranks<3>, Memory::kPinned)};
}

int main(int argc, char** argv) {
  return Lesson<RollingRank>(/*day=*/86, /*default_size=*/{1 << 24})
      .showing(draw_timeline)
      .showing(measure_memory)
      .showing(time_allocators)
      .run(argc, argv);
}
