// How many threads a job starts. The simulator keeps a journal of launches. A GPU does not, so
// there the job is captured in a graph, whose nodes hold each launch's grid and block.
#pragma once

#include <functional>
#include <vector>

#include "grader/host_work.hpp"

namespace cuda100 {

inline size_t threads_in(dim3 grid, dim3 block) {
  return size_t{grid.x} * grid.y * grid.z * block.x * block.y * block.z;
}

inline size_t threads_started(const std::function<void()>& job, cudaStream_t stream) {
  size_t threads = 0;
#ifdef CUDA100_SIMULATOR
  const Journal journal = watch(job, stream);
  for (const Journal::Launch& launch : journal.launches)
    threads += threads_in(launch.grid, launch.block);
#else
  cudaGraph_t graph = nullptr;
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  job();
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));

  size_t count = 0;
  CHECK_CUDA(cudaGraphGetNodes(graph, nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  CHECK_CUDA(cudaGraphGetNodes(graph, nodes.data(), &count));
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    CHECK_CUDA(cudaGraphNodeGetType(node, &type));
    if (type != cudaGraphNodeTypeKernel) continue;
    cudaKernelNodeParams launch{};
    CHECK_CUDA(cudaGraphKernelNodeGetParams(node, &launch));
    threads += threads_in(launch.gridDim, launch.blockDim);
  }
  CHECK_CUDA(cudaGraphDestroy(graph));
#endif
  return threads;
}

}  // namespace cuda100
