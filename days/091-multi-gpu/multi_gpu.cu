// Day 91: Several GPUs
//
// To train on several GPUs, each works out a gradient, and all need the sum: an all-reduce. Through
// one hub, its link carries more with every GPU that joins. Round a ring, no link carries as much
// as two rows each way, however many there are. NCCL does that, and more, in one call. The ranks
// are dealt out to the GPUs in turn, so this also runs on one.
//
// Builds on: 18, 83, 90
// Needs a GPU: it calls NCCL
// Uses: NCCL
// Small run: --size 4099x3
// Build: nvcc -O3 -arch=native -Icommon days/091-multi-gpu/multi_gpu.cu -lnccl

#include <nccl.h>

#include <deque>
#include <memory>

#include "common.cuh"
#include "problems/all_reduce.hpp"

using namespace cuda100;

constexpr unsigned kBlockSize = 256;

__global__ void add_to(float* sums, const float* terms, size_t count) {
  const size_t i = size_t{blockIdx.x} * kBlockSize + threadIdx.x;
  if (i < count) sums[i] += terms[i];
}

// Memory, streams and events belong to the GPU that was current when they were made. A kernel can
// be launched only into a stream of the current GPU. This makes one current until the scope ends.
class OnGpu {
 public:
  explicit OnGpu(int gpu) { CHECK_CUDA(cudaSetDevice(gpu)); }
  ~OnGpu() { cudaSetDevice(before_); }
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;

 private:
  int before_ = current_device();
};

struct Rank {
  explicit Rank(size_t count) : row(count), inbox(count) {}

  int gpu = current_device();
  DeviceBuffer<float> row, inbox;
  Stream stream;
  Event reached;
  size_t traffic = 0;  // The floats that it has sent and received.
};

using Team = std::deque<Rank>;  // A vector would need to move them.

// An event is recorded on its own GPU, but a stream of any GPU may wait for it. The wait is for the
// record that was made last before this call, so the event can be used again at once.
void mark(const Rank& rank) {
  const OnGpu on(rank.gpu);
  CHECK_CUDA(cudaEventRecord(rank.reached, rank.stream));
}

void wait_for(const Rank& rank, const Rank& other) {
  CHECK_CUDA(cudaStreamWaitEvent(rank.stream, other.reached));
}

enum class Then { kAdd, kReplace };

// A rank fetches a stretch of another's row. It writes only its own memory, on its own stream.
void fetch(Rank& rank, Rank& other, size_t first, size_t count, Then then) {
  if (count == 0) return;
  const OnGpu on(rank.gpu);
  float* const own = rank.row.data() + first;
  float* const target = then == Then::kAdd ? rank.inbox.data() : own;
  CHECK_CUDA(cudaMemcpyPeerAsync(target, rank.gpu, other.row.data() + first, other.gpu,
                                 count * sizeof(float), rank.stream));
  rank.traffic += count;
  other.traffic += count;
  if (then == Then::kReplace) return;
  add_to<<<blocks_for(count, kBlockSize), kBlockSize, 0, rank.stream>>>(own, target, count);
  CHECK_CUDA(cudaGetLastError());
}

// Rank `hub` adds the whole rows of every `stride`th rank after it to its own.
void collect(Team& team, size_t hub, size_t stride) {
  for (size_t r = hub + stride; r < team.size(); r += stride) {
    mark(team[r]);
    wait_for(team[hub], team[r]);
    fetch(team[hub], team[r], 0, team[r].row.size(), Then::kAdd);
  }
}

void hand_back(Team& team, size_t hub, size_t stride) {
  mark(team[hub]);
  for (size_t r = hub + stride; r < team.size(); r += stride) {
    wait_for(team[r], team[hub]);
    fetch(team[r], team[hub], 0, team[r].row.size(), Then::kReplace);
  }
}

void through_hub(Team& team) {
  collect(team, 0, 1);
  hand_back(team, 0, 1);
}

// A row is cut into a chunk for each rank. In every step, each rank fetches one from the rank
// before it: the chunk that this one fetched in the last step. In ranks - 1 steps a chunk goes
// round and gathers its sum, and in as many more the sum goes round.
//
// Nobody waits for their reader. A chunk is overwritten ranks - 1 steps after it was read, and by
// then a chain of waits has come all the way round the ring from the rank that read it.
void ring_step(Team& team, size_t step) {
  const size_t ranks = team.size();
  const size_t count = team[0].row.size();
  for (const Rank& rank : team) mark(rank);  // All first, or a rank would wait for this step too.
  for (size_t r = 0; r < ranks; ++r) {
    Rank& rank = team[r];
    Rank& before = team[(r + ranks - 1) % ranks];
    const size_t chunk = (r + 2 * ranks - 1 - step) % ranks;
    const size_t first = count * chunk / ranks;
    const size_t end = count * (chunk + 1) / ranks;
    wait_for(rank, before);
    fetch(rank, before, first, end - first, step < ranks - 1 ? Then::kAdd : Then::kReplace);
  }
}

void round_ring(Team& team) {
  for (size_t step = 0; step < 2 * (team.size() - 1); ++step) ring_step(team, step);
}

size_t count_gpus() {
  int count = 0;
  CHECK_CUDA(cudaGetDeviceCount(&count));
  return count;
}

void check_nccl(ncclResult_t result, ExitStatus status = kWrong) {
  if (result == ncclSuccess) return;
  throw Failure(
      status, printed("NCCL failed: %s; NCCL_DEBUG=WARN may say why", ncclGetErrorString(result)));
}

// One for each of the first GPUs. Making them is slow, since NCCL explores the machine's links.
struct Communicators {
  explicit Communicators(size_t gpus) : of_gpu(gpus) {
    const OnGpu on(current_device());
    check_nccl(ncclCommInitAll(of_gpu.data(), static_cast<int>(gpus), nullptr), kCannotRun);
    cudaGetLastError();  // NCCL tries out kernels for other cards, and may leave their error.
  }
  ~Communicators() {
    for (ncclComm_t each : of_gpu) ncclCommDestroy(each);
  }

  std::vector<ncclComm_t> of_gpu;
};

const Communicators& communicators_for(size_t gpus) {
  static auto kept = std::make_unique<Communicators>(gpus);
  if (kept->of_gpu.size() != gpus) kept = std::make_unique<Communicators>(gpus);
  return *kept;
}

// NCCL allows one rank on a GPU, so any others there go through that one.
void with_nccl(Team& team) {
  const size_t gpus = std::min(count_gpus(), team.size());
  const Communicators& communicators = communicators_for(gpus);
  for (size_t r = 0; r < gpus; ++r) collect(team, r, gpus);

  // Without the group, the first call could wait for GPUs that this thread has yet to ask.
  check_nccl(ncclGroupStart());
  ncclResult_t asked = ncclSuccess;
  for (size_t r = 0; r < gpus && asked == ncclSuccess; ++r) {
    const Rank& rank = team[r];
    asked = ncclAllReduce(rank.row.data(), rank.inbox.data(), rank.row.size(), ncclFloat, ncclSum,
                          communicators.of_gpu[r], rank.stream);
  }
  const ncclResult_t ended = ncclGroupEnd();  // Only now is the work on the streams.
  check_nccl(asked);  // To throw any sooner would leave the group open, and later calls inside it.
  check_nccl(ended);

  for (size_t r = 0; r < gpus; ++r) {
    std::swap(team[r].row, team[r].inbox);
    hand_back(team, r, gpus);
  }
}

bool can_reach(int gpu, int peer) {
  int can = 0;
  if (gpu != peer) CHECK_CUDA(cudaDeviceCanAccessPeer(&can, gpu, peer));
  return can != 0;
}

// A peer copy works without this, but goes by way of the host. Each direction is enabled apart.
void enable_peer(int gpu, int peer) {
  if (!can_reach(gpu, peer)) return;
  const OnGpu on(gpu);
  const cudaError_t error = cudaDeviceEnablePeerAccess(peer, /*flags=*/0);
  if (error == cudaErrorPeerAccessAlreadyEnabled || error == cudaErrorTooManyPeers) {
    cudaGetLastError();  // Neither does harm, but the next launch would get the blame.
  } else {
    CHECK_CUDA(error);
  }
}

std::shared_ptr<Team> make_team(size_t count, size_t ranks) {
  const auto team = std::make_shared<Team>();
  const auto gpus = static_cast<int>(std::min(count_gpus(), ranks));
  for (int r = 0; r < static_cast<int>(ranks); ++r) {
    const OnGpu on(r % gpus);
    team->emplace_back(count);
    for (int peer = 0; peer < gpus && r < gpus; ++peer) enable_peer(r, peer);
  }
  return team;
}

// The team's work starts after what is on `stream`, and ends before what comes next.
void between(cudaStream_t stream, const Team& team, const Job& work) {
  const Event start;
  CHECK_CUDA(cudaEventRecord(start, stream));
  for (const Rank& rank : team) CHECK_CUDA(cudaStreamWaitEvent(rank.stream, start));
  work();
  for (const Rank& rank : team) {
    mark(rank);
    CHECK_CUDA(cudaStreamWaitEvent(stream, rank.reached));
  }
}

// `values` and `totals` are on the current GPU, with a row for each rank.
void deal_out(const float* values, const Team& team) {
  for (const Rank& rank : team) {
    CHECK_CUDA(cudaMemcpyPeerAsync(rank.row.data(), rank.gpu, values, current_device(),
                                   rank.row.bytes(), rank.stream));
    values += rank.row.size();
  }
}

void bring_home(const Team& team, float* totals) {
  for (const Rank& rank : team) {
    CHECK_CUDA(cudaMemcpyPeerAsync(totals, current_device(), rank.row.data(), rank.gpu,
                                   rank.row.bytes(), rank.stream));
    totals += rank.row.size();
  }
}

using Method = void (*)(Team&);

Job job_for(Method method, const std::shared_ptr<Team>& team, const float* values, float* totals,
            cudaStream_t stream) {
  return [=] {
    between(stream, *team, [&] {
      deal_out(values, *team);
      method(*team);
      bring_home(*team, totals);
    });
  };
}

template <Method kMethod>
Job prepare(const float* values, float* totals, size_t count, size_t ranks, Env env) {
  if (count == 0 || ranks == 0) return [] {};
  return job_for(kMethod, make_team(count, ranks), values, totals, env.stream);
}

// Rank r starts with 2^r everywhere, so the bits of a sum tell whose values are in it.
Table show_ring(Trial& trial) {
  constexpr size_t kRanks = 4;
  Table table{"ring",
              "Whose values are in each of a rank's four chunks",
              {"steps", "rank a", "rank b", "rank c", "rank d"}};
  const cudaStream_t stream = trial.env().stream;
  std::vector<float> held(kRanks * kRanks);
  for (size_t i = 0; i < held.size(); ++i) held[i] = static_cast<float>(1 << (i / kRanks));
  const DeviceBuffer<float> rows(held);
  const auto team = make_team(kRanks, kRanks);
  between(stream, *team, [&] { deal_out(rows.data(), *team); });
  for (size_t steps = 0; steps <= 2 * (kRanks - 1); ++steps) {
    between(stream, *team, [&] {
      if (steps > 0) ring_step(*team, steps - 1);
      bring_home(*team, rows.data());
    });
    copy_and_wait(held.data(), rows.data(), held.size(), stream);
    Table::Row& line = table.rows.emplace_back(1 + kRanks);
    line[0] = std::to_string(steps);
    for (size_t i = 0; i < held.size(); ++i) {
      std::string& cell = line[1 + i / kRanks];
      if (!cell.empty()) cell += ' ';
      for (size_t r = 0; r < kRanks; ++r)
        cell += static_cast<int>(held[i]) >> r & 1 ? "abcd"[r] : '.';
    }
  }
  expect(held == std::vector<float>(held.size(), 15), "every chunk ends with all four values");
  return table;
}

// Without dealing out and bringing home: in real use, the rows are on their GPUs already.
Table add_ranks(Trial& trial) {
  Table table{"ranks",
              "The rows that the busiest rank sends and receives, and the all-reduce's own time",
              {"ranks", "GPUs", "hub, rows", "ring, rows", "hub, us", "ring, us", "NCCL, us"}};
  const size_t count = std::max<size_t>(trial.size()[0] / 4, 64);
  for (const size_t ranks : {2, 4, 8}) {
    Trial other(trial.spec(), Shape{count, ranks});
    const cudaStream_t stream = other.env().stream;
    const auto team = make_team(count, ranks);
    Table::Row line{std::to_string(ranks), std::to_string(std::min(ranks, count_gpus()))};
    std::vector<Job> jobs;
    for (const Method method : {through_hub, round_ring, with_nccl}) {
      for (Rank& rank : *team) rank.traffic = 0;
      const auto launch = [&](const float* values, float* totals, size_t, size_t, Env) {
        job_for(method, team, values, totals, stream)();
      };
      expect(other.check(Variant<AllReduce>("timed", launch)).empty(), "each method is right");
      size_t most = 0;
      for (const Rank& rank : *team) most = std::max(most, rank.traffic);
      if (method != with_nccl) line.push_back(fixed(static_cast<double>(most) / count, 2));
      jobs.emplace_back([=] { between(stream, *team, [&] { method(*team); }); });
    }
    for (const Timing& timing : time_jobs(jobs, stream))
      line.push_back(fixed(1e3 * timing.median_ms));
    table.rows.push_back(line);
  }
  return table;
}

// A copy to itself shows what memory can do, and the others what the links can.
Table time_links(Trial& trial) {
  Table table{"links", "Copies from GPU 0", {"to GPU", "path", "GB/s"}};
  const std::vector<float>& values = trial.inputs()[0].values;
  if (values.empty()) return table;
  const cudaStream_t stream = trial.env().stream;
  const DeviceBuffer<float> source(values);
  const int home = current_device();
  for (int gpu = 0; gpu < static_cast<int>(count_gpus()); ++gpu) {
    enable_peer(home, gpu);
    enable_peer(gpu, home);
    const DeviceBuffer<float> target = [&] {
      const OnGpu on(gpu);
      return DeviceBuffer<float>(values.size());
    }();
    const Job copy = [&] {
      CHECK_CUDA(
          cudaMemcpyPeerAsync(target.data(), gpu, source.data(), home, source.bytes(), stream));
    };
    const Timing timing = time_job(copy, stream);
    expect(holds(target.data(), values.data(), values.size(), stream), "the copy arrives");
    const char* const path = gpu == home            ? "its own memory"
                             : can_reach(home, gpu) ? "direct"
                                                    : "by the host";
    table.rows.push_back({std::to_string(gpu), path, fixed(timing.rate(source.bytes()))});
  }
  if (count_gpus() < 2) table.rows.push_back({"1", "skipped: needs a second GPU", "-"});
  return table;
}

Variants<AllReduce> AllReduce::variants() {
  return {prepared<AllReduce>("hub", prepare<through_hub>),
          prepared<AllReduce>("ring", prepare<round_ring>),
          prepared<AllReduce>("nccl", prepare<with_nccl>)};
}

int main(int argc, char** argv) {
  return Lesson<AllReduce>(/*day=*/91, /*default_size=*/{1 << 22, 4})
      .showing(show_ring)
      .showing(add_ranks)
      .showing(time_links)
      .run(argc, argv);
}
