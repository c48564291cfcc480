// Day 93: Two galaxies meet
//
// Every body pulls on every other, so a step is N^2 sums on N numbers, and DRAM hardly counts.
// Unlike day 38's grid, the bodies may be too few to fill a GPU with a thread each. And they move:
// errors now add up from step to step, unless the steps are taken in the right order.
//
//   scripts/run 93 --variant four-a-thread --steps 320 --output galaxies.png
//
// -ftz=true takes subnormal floats for 0, which spares each rsqrtf three instructions.
//
// Builds on: 22, 38, 49, 56, 89
// Files: colour
// Small run: --size 21 --steps 2
// Build: nvcc -O3 -arch=native -Icommon days/093-n-body/n_body.cu -ftz=true

#include "common.cuh"
#include "problems/gravity.hpp"

using namespace cuda100;

constexpr unsigned kBlockSize = 256;

struct Body {
  float3 position;
  float mass;
  float3 velocity;
};

// All that other bodies need to know of one.
__device__ float4 source_of(const Body& body) {
  return make_float4(body.position.x, body.position.y, body.position.z, body.mass);
}

// The softening keeps close pairs from flinging each other away. It also makes a body's pull on
// itself 0 and not NaN, so that no loop has to leave it out.
__device__ void add_pull(float3& sum, float3 here, float4 source, float softening_squared) {
  const float dx = source.x - here.x, dy = source.y - here.y, dz = source.z - here.z;
  const float inverse = rsqrtf(softening_squared + dx * dx + dy * dy + dz * dz);
  const float strength = source.w * inverse * (inverse * inverse);
  sum.x += strength * dx;
  sum.y += strength * dy;
  sum.z += strength * dz;
}

// A thread gathers one body's acceleration, with four loads for each pair.
__global__ void attract(const Body* bodies, float3* accelerations, unsigned count,
                        float softening_squared) {
  const unsigned i = blockIdx.x * kBlockSize + threadIdx.x;
  if (i >= count) return;
  const float3 here = bodies[i].position;
  float3 sum = {};
#pragma unroll 8
  for (unsigned j = 0; j < count; ++j) add_pull(sum, here, source_of(bodies[j]), softening_squared);
  accelerations[i] = sum;
}

// The sources pass through a tile, where each is a single load that a whole warp shares.
//
// The block works as kTeams teams, which own the same bodies and deal out the tile between them.
// That is day 56's split: kTeams times the threads, for one more sum at the end. A thread owns
// kOwned bodies, and uses each load for all of them.
template <unsigned kTeams, unsigned kOwned>
__global__ void attract_in_tiles(const Body* bodies, float3* accelerations, unsigned count,
                                 float softening_squared) {
  constexpr unsigned kTeamSize = kBlockSize / kTeams;
  __shared__ float4 tile[kBlockSize];
  __shared__ float3 parts[kOwned][kBlockSize];
  const unsigned team = threadIdx.x / kTeamSize;
  const unsigned first = blockIdx.x * kOwned * kTeamSize + threadIdx.x % kTeamSize;

  // A thread beyond the last body must still fetch and wait. It repeats that body's work.
  float3 here[kOwned], sums[kOwned] = {};
  for (unsigned i = 0; i < kOwned; ++i) {
    here[i] = bodies[min(first + i * kTeamSize, count - 1)].position;
  }

  for (unsigned start = 0; start < count; start += kBlockSize) {
    const unsigned filled = min(count - start, kBlockSize);
    if (threadIdx.x < filled) tile[threadIdx.x] = source_of(bodies[start + threadIdx.x]);
    __syncthreads();  // Each thread reads what others fetched.
#pragma unroll 8
    for (unsigned j = team; j < filled; j += kTeams) {
      const float4 source = tile[j];
      for (unsigned i = 0; i < kOwned; ++i) add_pull(sums[i], here[i], source, softening_squared);
    }
    __syncthreads();  // All must be done with this tile before the next overwrites it.
  }

  for (unsigned i = 0; i < kOwned; ++i) parts[i][threadIdx.x] = sums[i];
  __syncthreads();  // The first team adds the others' parts, always in the same order.
  if (team != 0) return;
  for (unsigned i = 0; i < kOwned; ++i) {
    float3 sum = sums[i];
    for (unsigned other = 1; other < kTeams; ++other) {
      const float3 part = parts[i][other * kTeamSize + threadIdx.x];
      sum = make_float3(sum.x + part.x, sum.y + part.y, sum.z + part.z);
    }
    if (first + i * kTeamSize < count) accelerations[first + i * kTeamSize] = sum;
  }
}

__device__ float3 moved(float3 value, float time, float3 rate) {
  return make_float3(value.x + time * rate.x, value.y + time * rate.y, value.z + time * rate.z);
}

// A kick changes the velocity, and then a drift the position. This cannot be the end of the kernel
// above: other blocks would still be reading the positions.
__global__ void kick_and_drift(Body* bodies, const float3* accelerations, unsigned count,
                               float kick, float drift) {
  const unsigned i = blockIdx.x * kBlockSize + threadIdx.x;
  if (i >= count) return;
  bodies[i].velocity = moved(bodies[i].velocity, kick, accelerations[i]);
  bodies[i].position = moved(bodies[i].position, drift, bodies[i].velocity);
}

// Each body shares its light among the four pixels round it.
__global__ void shine(const Body* bodies, unsigned count, float* picture, int height, int width,
                      float scale) {
  const unsigned i = blockIdx.x * kBlockSize + threadIdx.x;
  if (i >= count) return;
  const float x = 0.5f * width + scale * bodies[i].position.x;
  const float y = 0.5f * height - scale * bodies[i].position.y;
  if (!(x > -1 && x < width && y > -1 && y < height)) return;  // Before it can overflow an int.
  const float3 tint = i < count / 2 ? make_float3(0.35f, 0.6f, 1) : make_float3(1, 0.55f, 0.25f);
  for (int corner = 0; corner < 4; ++corner) {
    const int row = static_cast<int>(floorf(y)) + corner / 2;
    const int col = static_cast<int>(floorf(x)) + corner % 2;
    if (row < 0 || row >= height || col < 0 || col >= width) continue;
    const float share = (1 - fabsf(y - row)) * (1 - fabsf(x - col));
    const int red = 3 * (row * width + col);
    atomicAdd(&picture[red], share * tint.x);
    atomicAdd(&picture[red + 1], share * tint.y);
    atomicAdd(&picture[red + 2], share * tint.z);
  }
}

// As on film, a faint tail still shows, and a core never passes white.
__global__ void develop(float* picture, unsigned count) {
  const unsigned i = blockIdx.x * kBlockSize + threadIdx.x;
  if (i < count) picture[i] = 255 * (picture[i] / (picture[i] + Gravity::kHalfLight));
}

struct ForceKernel {
  void (*kernel)(const Body*, float3*, unsigned, float);
  unsigned bodies_per_block;
};

template <unsigned kTeams, unsigned kOwned>
ForceKernel in_tiles() {
  return {attract_in_tiles<kTeams, kOwned>, kBlockSize / kTeams * kOwned};
}

// Bodies on the device. Before and after each step, the accelerations are those of the positions.
struct Universe {
  Body* bodies;
  float3* accelerations;
  unsigned count;
  float softening;
  ForceKernel forces;
  cudaStream_t stream;

  void find_accelerations() const {
    forces.kernel<<<blocks_for(count, forces.bodies_per_block), kBlockSize, 0, stream>>>(
        bodies, accelerations, count, softening * softening);
    CHECK_CUDA(cudaGetLastError());
  }

  void advance(float kick, float drift) const {
    kick_and_drift<<<blocks_for(count, kBlockSize), kBlockSize, 0, stream>>>(bodies, accelerations,
                                                                             count, kick, drift);
    CHECK_CUDA(cudaGetLastError());
  }

  // Both changes use the old values. Each step leaves along the tangent, so orbits spiral out.
  void euler(float dt) const {
    advance(0, dt);
    advance(dt, 0);
    find_accelerations();
  }

  // The same three launches. But this step is its own mirror image: one of -dt undoes it.
  void leapfrog(float dt) const {
    advance(dt / 2, dt);
    find_accelerations();
    advance(dt / 2, 0);
  }
};

void launch_picture(const Body* bodies, unsigned count, float* picture, float view,
                    cudaStream_t stream) {
  const auto height = static_cast<int>(Gravity::picture_height({count}));
  const auto width = static_cast<int>(Gravity::picture_width({count}));
  const unsigned values = 3 * height * width;
  CHECK_CUDA(cudaMemsetAsync(picture, 0, values * sizeof(float), stream));
  shine<<<blocks_for(count, kBlockSize), kBlockSize, 0, stream>>>(
      bodies, count, picture, height, width, static_cast<float>(height) / (2 * view));
  develop<<<blocks_for(values, kBlockSize), kBlockSize, 0, stream>>>(picture, values);
  CHECK_CUDA(cudaGetLastError());
}

Variant<Gravity> simulation(const std::string& name, ForceKernel forces) {
  return {name, [=](const float* bodies, float* picture, float* new_bodies, float* accelerations,
                    size_t count, Motion motion, Env env) {
            const Universe universe{reinterpret_cast<Body*>(new_bodies),
                                    env.workspace_as<float3>(),
                                    static_cast<unsigned>(count),
                                    motion.softening,
                                    forces,
                                    env.stream};
            if (count > 0) {
              CHECK_CUDA(cudaMemcpyAsync(new_bodies, bodies, count * sizeof(Body),
                                         cudaMemcpyDeviceToDevice, env.stream));
              universe.find_accelerations();
              CHECK_CUDA(cudaMemcpyAsync(accelerations, env.workspace, count * sizeof(float3),
                                         cudaMemcpyDeviceToDevice, env.stream));
              for (unsigned step = 0; step < motion.steps; ++step) universe.leapfrog(motion.dt);
            }
            launch_picture(universe.bodies, universe.count, picture, motion.view, env.stream);
          }};
}

// Kinetic and potential, in doubles. The true motion never changes it.
double energy_of(const std::vector<Body>& bodies, double softening) {
  const auto squared = [](double x, double y, double z) { return x * x + y * y + z * z; };
  double energy = 0;
  for (size_t i = 0; i < bodies.size(); ++i) {
    const auto [here, mass, velocity] = bodies[i];
    energy += 0.5 * mass * squared(velocity.x, velocity.y, velocity.z);
    for (size_t j = 0; j < i; ++j) {
      const float3 there = bodies[j].position;
      const double apart = squared(there.x - here.x, there.y - here.y, there.z - here.z);
      energy -= mass * bodies[j].mass / std::sqrt(apart + softening * softening);
    }
  }
  return energy;
}

// A planet on an ellipse, with a year of 2 pi. Gives the worst change in energy up to each year's
// end. A look at the year's end alone would flatter leapfrog, whose error comes and goes.
std::vector<double> energy_errors(void (Universe::*step)(float) const, unsigned steps_a_year,
                                  unsigned years) {
  constexpr float kSoftening = 1e-4f;
  const std::vector<Body> start{{{0, 0, 0}, 0.999f, {0, -0.00075f, 0}},
                                {{1.28f, 0, 0}, 0.001f, {0, 0.74925f, 0}}};
  const DeviceBuffer<Body> bodies(start);
  const DeviceBuffer<float3> accelerations(2);
  const Universe universe{bodies.data(), accelerations.data(),  2,
                          kSoftening,    {attract, kBlockSize}, nullptr};
  universe.find_accelerations();
  const double energy = energy_of(start, kSoftening);
  std::vector<double> errors;
  double worst = 0;
  for (unsigned done = 1; done <= steps_a_year * years; ++done) {
    (universe.*step)(static_cast<float>(2 * M_PI / steps_a_year));
    worst = std::max(worst, std::abs(energy_of(bodies.download(), kSoftening) / energy - 1));
    if (done % steps_a_year == 0) errors.push_back(worst);
  }
  return errors;
}

Table show_drift(Trial& trial) {
  const auto years = static_cast<unsigned>(std::clamp<size_t>(trial.size()[0] / 64, 1, 64));
  const std::vector<double> runs[] = {energy_errors(&Universe::euler, 50, years),
                                      energy_errors(&Universe::euler, 100, years),
                                      energy_errors(&Universe::leapfrog, 50, years),
                                      energy_errors(&Universe::leapfrog, 100, years)};
  expect(runs[2].back() < 0.01 && runs[3].back() < 0.3 * runs[2].back(),
         "leapfrog keeps the energy, and four times as well with half the step");
  Table table{"drift",
              "The worst error so far in a planet's energy, by method and steps a year",
              {"years", "Euler, 50", "Euler, 100", "leapfrog, 50", "leapfrog, 100"}};
  for (unsigned year = 1; year <= years; year *= 2) {
    Table::Row& row = table.rows.emplace_back(Table::Row{std::to_string(year)});
    for (const auto& errors : runs) row.push_back(fixed(100 * errors[year - 1], 2) + "%");
  }
  return table;
}

Table draw_encounter(Trial& trial) {
  constexpr unsigned kSteps = 320;
  constexpr size_t kRows = 26, kCols = 78;  // A character is about half as wide as it is tall.
  const Motion motion{};
  const auto count = static_cast<unsigned>(std::clamp<size_t>(trial.size()[0] / 2, 2, 4096));
  const DeviceBuffer<float> numbers(
      random_inputs(trial.spec().layout, {count}, /*seed=*/1, Data::kUniform)[0].values);
  const DeviceBuffer<float3> accelerations(count);
  const Universe universe{reinterpret_cast<Body*>(numbers.data()),
                          accelerations.data(),
                          count,
                          motion.softening,
                          in_tiles<8, 1>(),
                          nullptr};
  std::vector<Body> bodies(count);
  copy_and_wait(bodies.data(), universe.bodies, count);
  const double before = energy_of(bodies, motion.softening);
  universe.find_accelerations();
  for (unsigned step = 0; step < kSteps; ++step) universe.leapfrog(motion.dt);
  copy_and_wait(bodies.data(), universe.bodies, count);
  const double change = energy_of(bodies, motion.softening) / before - 1;
  expect(std::abs(change) < 0.01, "the galaxies keep their energy");

  std::vector<std::vector<double>> stars(kRows, std::vector<double>(kCols));
  for (const Body& body : bodies) {
    const double row = kRows / 2.0 * (1 - body.position.y / motion.view);
    const double col = kCols / 2.0 + kRows * body.position.x / motion.view;
    if (row < 0 || row >= kRows || col < 0 || col >= kCols) continue;
    ++stars[static_cast<size_t>(row)][static_cast<size_t>(col)];
  }
  Table table{"encounter",
              printed("%u bodies after %u steps; their energy has changed by %.3f%%", count, kSteps,
                      100 * change),
              {"each of . : + * # @ is twice the stars of the one before"}};
  for (const std::vector<double>& row : stars) {
    std::string line;
    for (const double here : row) line += here == 0 ? ' ' : ".:+*#@"[std::min(std::ilogb(here), 5)];
    table.rows.push_back({line});
  }
  return table;
}

// With few bodies, what counts is how many SMs get a block.
Table sweep_sizes(Trial& trial) {
  Table table{"sizes", "Microseconds for the forces and the picture", {"bodies"}};
  for (const Solution& variant : Gravity::variants()) table.columns.push_back(variant.name);
  for (const size_t divisor : {64, 16, 4}) {
    Trial smaller(trial.spec(), Shape{ceil_div(trial.size()[0], divisor)});
    Table::Row& row = table.rows.emplace_back(Table::Row{describe(smaller.size())});
    for (const Solution& variant : Gravity::variants()) {
      row.push_back(fixed(1e3 * smaller.measure(variant).median_ms));
    }
  }
  return table;
}

Variants<Gravity> Gravity::variants() {
  return {simulation("global", {attract, kBlockSize}), simulation("tiled", in_tiles<1, 1>()),
          simulation("eight-teams", in_tiles<8, 1>()),
          simulation("four-a-thread", in_tiles<8, 4>())};
}

int main(int argc, char** argv) {
  return Lesson<Gravity>(/*day=*/93, /*default_size=*/{1 << 16})
      .showing(sweep_sizes)
      .showing(show_drift)
      .showing(draw_encounter)
      .run(argc, argv);
}
