// Stands in for NCCL on the simulator, and pretends that its one GPU is as many as GPUS says in the
// environment. It refuses what CUDA and NCCL refuse of a thing that belongs to another GPU, and any
// all-reduce on the GPU that FAILING_GPU names. It must come before any other header of ours, whose
// calls it renames.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "core/errors.hpp"
#include "core/journal.hpp"

namespace pretend {

using cuda100::expect;

inline const int kGpus = std::atoi(std::getenv("GPUS"));
inline const char* const kFailingGpu = std::getenv("FAILING_GPU");
inline int current = 0;
inline std::map<const void*, int> handles;      // The GPU of each stream and event,
inline std::map<const void*, int> allocations;  // and of each allocation, by its start.
inline std::set<std::pair<int, int>> peers;
inline cuda100::Journal journal;

inline int gpu_of(const void* address) { return (--allocations.upper_bound(address))->second; }

inline cudaError_t answer(int* result, int value) {
  *result = value;
  return cudaSuccess;
}

inline cudaError_t set_device(int gpu) {
  cuda100::open_journal = &journal;
  return gpu < 0 || gpu >= kGpus ? cudaErrorInvalidDevice : answer(&current, gpu);
}

template <typename T>
cudaError_t note(std::map<const void*, int>& owners, T** made, cudaError_t error) {
  owners[*made] = current;
  return error;
}

template <typename T>
cudaError_t allocate(T** made, size_t bytes) {
  const cudaError_t error = cudaMalloc(made, bytes);
  const char* const start = reinterpret_cast<const char*>(*made);
  allocations.erase(allocations.lower_bound(start), allocations.lower_bound(start + bytes));
  return note(allocations, made, error);
}

inline cudaError_t record(cudaEvent_t event, cudaStream_t stream) {
  expect(handles[event] == handles[stream], "an event is recorded on its own GPU");
  return cudaEventRecord(event, stream);
}

inline cudaError_t copy(void* target, int to, const void* source, int from, size_t bytes,
                        cudaStream_t stream) {
  expect(gpu_of(target) == to && gpu_of(source) == from, "a peer copy names its memory's GPUs");
  return cudaMemcpyPeerAsync(target, 0, source, 0, bytes, stream);
}

// Every launch is followed by this call.
inline cudaError_t last_error() {
  for (const cuda100::Journal::Launch& launch : journal.launches) {
    expect(handles[launch.stream] == current, "a kernel's stream is the current GPU's");
  }
  journal = {};
  return cudaGetLastError();
}

// Only neighbours reach each other directly.
inline bool can_reach(int gpu, int peer) { return std::abs(gpu - peer) == 1; }

inline cudaError_t enable(int peer) {
  if (!can_reach(current, peer)) return cudaErrorInvalidDevice;
  return peers.insert({current, peer}).second ? cudaSuccess : cudaErrorPeerAccessAlreadyEnabled;
}

struct Communicator {
  int gpu;
  size_t gpus;
};

struct Call {
  const float* values;
  float* totals;
  size_t count;
  cudaStream_t stream;
};

inline std::vector<Call> group;
inline size_t awaited = 0;
inline bool is_in_group = false;
inline bool has_group_failed = false;

__global__ void accumulate(float* totals, const float* values, size_t count, bool is_first) {
  for (size_t i = 0; i < count; ++i) totals[i] = is_first ? values[i] : totals[i] + values[i];
}

// Each stream waits for all the others.
inline void meet() {
  for (const Call& call : group) {
    cudaEvent_t event = nullptr;
    cudaEventCreate(&event);
    cudaEventRecord(event, call.stream);
    for (const Call& other : group) cudaStreamWaitEvent(other.stream, event);
    cudaEventDestroy(event);
  }
}

inline void run_group() {
  expect(group.size() == awaited, "every communicator takes part");
  meet();
  for (const Call& call : group) {
    for (const Call& other : group) {
      accumulate<<<1, 1, 0, call.stream>>>(call.totals, other.values, call.count,
                                           &other == group.data());
    }
  }
  meet();
  journal = {};
  group.clear();
}

}  // namespace pretend

using ncclComm_t = pretend::Communicator*;
enum ncclResult_t { ncclSuccess, ncclInvalidArgument };
enum ncclDataType_t { ncclFloat };
enum ncclRedOp_t { ncclSum };

inline const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclSuccess ? "no error" : "invalid argument";
}

inline ncclResult_t ncclCommInitAll(ncclComm_t* made, int gpus, std::nullptr_t) {
  pretend::expect(0 < gpus && gpus <= pretend::kGpus, "each communicator has a GPU to itself");
  for (int gpu = 0; gpu < gpus; ++gpu) made[gpu] = new pretend::Communicator{gpu, size_t(gpus)};
  return ncclSuccess;
}

inline ncclResult_t ncclCommDestroy(ncclComm_t communicator) {
  if (pretend::is_in_group) std::fputs("a group was left open\n", stderr);
  delete communicator;
  return ncclSuccess;
}

inline ncclResult_t ncclGroupStart() {
  pretend::is_in_group = true;
  return ncclSuccess;
}

inline ncclResult_t ncclAllReduce(const float* values, float* totals, size_t count, ncclDataType_t,
                                  ncclRedOp_t, ncclComm_t communicator, cudaStream_t stream) {
  using namespace pretend;
  const int gpu = communicator->gpu;
  expect(is_in_group, "one thread's calls are in a group");
  expect(gpu_of(values) == gpu && gpu_of(totals) == gpu && handles[stream] == gpu,
         "the arrays and the stream are on the communicator's GPU");
  if (kFailingGpu != nullptr && gpu == std::atoi(kFailingGpu)) {
    has_group_failed = true;
    return ncclInvalidArgument;
  }
  awaited = communicator->gpus;
  group.push_back({values, totals, count, stream});
  return ncclSuccess;
}

inline ncclResult_t ncclGroupEnd() {
  pretend::is_in_group = false;
  if (std::exchange(pretend::has_group_failed, false)) {
    pretend::group.clear();
    return ncclInvalidArgument;
  }
  pretend::run_group();
  return ncclSuccess;
}

#define cudaGetDeviceCount(count) pretend::answer(count, pretend::kGpus)
#define cudaGetDevice(gpu) pretend::answer(gpu, pretend::current)
#define cudaSetDevice pretend::set_device
#define cudaMalloc pretend::allocate
#define cudaStreamCreate(made) pretend::note(pretend::handles, made, cudaStreamCreate(made))
#define cudaEventCreate(made) pretend::note(pretend::handles, made, cudaEventCreate(made))
#define cudaEventRecord pretend::record
#define cudaMemcpyPeerAsync pretend::copy
#define cudaGetLastError pretend::last_error
#define cudaDeviceCanAccessPeer(can, gpu, peer) pretend::answer(can, pretend::can_reach(gpu, peer))
#define cudaDeviceEnablePeerAccess(peer, flags) pretend::enable(peer)
