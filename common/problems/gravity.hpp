// Bodies that attract each other. A body is seven floats: x, y, z, mass, and its velocity. With
// G = 1, and d the way from body i to body j,
//   accelerations[i] = the sum over j of mass[j] d / (|d|^2 + softening^2)^1.5
// for the bodies as they are given. `new_bodies` are the same after some steps of leapfrog, each of
// which is half a kick, a drift and half a kick. The picture shows them from above, with the first
// half of them in blue and the rest in orange.
//
// Orbits magnify every rounding, and the reference carries a bound on that from step to step. If
// the bound grows useless, or the steps cost too much, only the accelerations are compared.
#pragma once

#include <array>

#include "harness/problem.hpp"

namespace cuda100 {

struct Motion {
  unsigned steps = 0;
  float dt = 0.02f;
  float softening = 0.1f;
  float view = 3;  // From the picture's middle to its top.
};

struct Gravity {
  using Launcher = void(const float* bodies, float* picture, float* new_bodies,
                        float* accelerations, size_t count, Motion motion, Env env);
  static Variants<Gravity> variants();

  static constexpr Bound kBound = Bound::kArithmetic;
  static constexpr bool kSums = false;

  static constexpr size_t kMostBodies = 1 << 20;  // A step is then a million million pairs.
  static constexpr float kHalfLight = 0.4f;       // So much light makes a pixel half bright.

  // The picture grows with the bodies, so that it is never too crowded or too bare.
  static size_t picture_height(const Shape& size) {
    return 16 + 2 * static_cast<size_t>(std::sqrt(std::min(size[0], kMostBodies)));
  }
  static size_t picture_width(const Shape& size) { return picture_height(size) * 3 / 2; }

  static Layout layout() {
    Layout layout{"N",
                  {{"bodies", "N7"}},
                  {"picture", "HW3"},
                  {{"new_bodies", "N7"}, {"accelerations", "N3"}}};
    layout.derived = {{'7', [](const Shape&) -> size_t { return 7; }},
                      {'3', [](const Shape&) -> size_t { return 3; }},
                      {'H', picture_height},
                      {'W', picture_width}};
    const Motion usual{};
    layout.settings = {
        {"steps", "of a long run, only the first forces are checked", 0, /*least=*/0, /*most=*/1e6},
        {"dt", "the time that a step covers", usual.dt, -1e3, 1e3},
        {"softening", "about the size of a body", usual.softening, 1e-6, 1e6},
        {"view", "half the height that the picture shows", usual.view, 1e-6, 1e9}};
    layout.prepare = make_galaxies;
    layout.share_of_flops = [](const Settings& values) { return values[0] + 1; };
    return layout;
  }

  static Motion motion_of(const Settings& values) {
    if (values[0] != std::floor(values[0])) throw bad_input("--steps takes a whole number");
    return {static_cast<unsigned>(values[0]), static_cast<float>(values[1]),
            static_cast<float>(values[2]), static_cast<float>(values[3])};
  }

  // A pair takes three differences, six multiply-adds, three products and a reciprocal root.
  static Work work(const Shape& size) {
    const auto count = static_cast<double>(size[0]);
    const auto pixels = static_cast<double>(picture_height(size) * picture_width(size));
    return {sizeof(float) * (17 * count + 3 * pixels), 19 * count * count};
  }

  static size_t workspace_floats(const Shape& size) { return 3 * size[0]; }

  static References reference(const std::vector<Array>& inputs, const Settings& values) {
    const Motion motion = motion_of(values);
    std::vector<Tracked> bodies = tracked(inputs[0]);
    const size_t count = bodies.size();
    constexpr Expected kUnknown{0, 0, /*known=*/false};

    std::vector<Expected> accelerations(3 * count, kUnknown);
    const size_t stride = count * count / kAffordablePairs + 1;
    for (size_t back = 0; back < count; back += stride) {
      const size_t i = count - 1 - back;
      const Vector pull = acceleration_of(i, bodies, motion.softening);
      for (size_t axis = 0; axis < 3; ++axis) accelerations[3 * i + axis] = pull.at(axis);
    }

    bool is_followed = motion.steps * count * count <= kAffordablePairs / 2;
    for (unsigned step = 0; is_followed && step < motion.steps; ++step) {
      is_followed = leapfrog(bodies, motion);
    }
    std::vector<Expected> new_bodies;
    for (const Tracked& body : bodies) {
      const auto add = [&](const Vector& vector) {
        for (size_t axis = 0; axis < 3; ++axis) {
          new_bodies.push_back(is_followed ? vector.at(axis) : kUnknown);
        }
      };
      add(body.position);
      new_bodies.push_back({body.mass});
      add(body.velocity);
    }
    const size_t pixels = picture_height({count}) * picture_width({count});
    return {is_followed ? picture_of(bodies, motion.view) : std::vector(3 * pixels, kUnknown),
            new_bodies, accelerations};
  }

  static void call(const std::function<Launcher>& launch, const Operands& arrays, const Shape& size,
                   Env env) {
    launch(arrays.inputs[0], arrays.output, arrays.more_outputs[0], arrays.more_outputs[1], size[0],
           motion_of(arrays.settings), env);
  }

 private:
  static constexpr size_t kAffordablePairs = 1 << 25;

  struct Vector {
    std::array<double, 3> parts;
    double error = 0;  // How far from it a solution's may be.

    Expected at(size_t axis) const { return {parts[axis], static_cast<float>(error)}; }
    double length() const { return std::hypot(parts[0], parts[1], parts[2]); }

    void add(double time, const Vector& rate) {
      error += std::abs(time) * rate.error +
               rounding_bound(2, length() + std::abs(time) * rate.length());
      for (size_t axis = 0; axis < 3; ++axis) parts[axis] += time * rate.parts[axis];
    }
  };

  struct Tracked {
    Vector position;
    double mass;
    Vector velocity;
  };

  static std::vector<Tracked> tracked(const Array& bodies) {
    if (bodies.shape[0] > kMostBodies) {
      throw bad_input(
          printed("all pairs are tried, so there may be at most %zu bodies", kMostBodies));
    }
    std::vector<Tracked> all;
    for (size_t i = 0; i < bodies.shape[0]; ++i) {
      const float* const body = &bodies.values[7 * i];
      if (body[3] < 0 ||
          !std::all_of(body, body + 7, [](float x) { return std::abs(x) <= 1e9f; })) {
        throw bad_input(printed("body %zu needs numbers within 1e9 of 0, and no negative mass", i));
      }
      all.push_back({{{body[0], body[1], body[2]}}, body[3], {{body[4], body[5], body[6]}}});
    }
    return all;
  }

  // A term rounds up to 28 times, counting rsqrtf's error thrice. If the two bodies are out of
  // place by a tenth of the softening at most, it changes by under 3 mass / distance^3 times that.
  static Vector acceleration_of(size_t i, const std::vector<Tracked>& bodies, double softening) {
    const Vector& here = bodies[i].position;
    Vector sum{};
    double magnitude = 0;
    double terms = 0;
    for (size_t j = 0; j < bodies.size(); ++j) {
      if (j == i || bodies[j].mass == 0) continue;
      const Vector& there = bodies[j].position;
      const double dx = there.parts[0] - here.parts[0];
      const double dy = there.parts[1] - here.parts[1];
      const double dz = there.parts[2] - here.parts[2];
      const double squared = dx * dx + dy * dy + dz * dz + softening * softening;
      const double distance = std::sqrt(squared);
      const double strength = bodies[j].mass / (squared * distance);
      sum.parts = {sum.parts[0] + strength * dx, sum.parts[1] + strength * dy,
                   sum.parts[2] + strength * dz};
      sum.error += 3 * strength * (here.error + there.error);
      magnitude += strength * distance;
      ++terms;
    }
    sum.error += rounding_bound(28 + terms, magnitude) + 1e-25 * terms;  // The last for underflow.
    return sum;
  }

  // Returns whether the bounds still hold.
  static bool leapfrog(std::vector<Tracked>& bodies, const Motion& motion) {
    const auto kick = [&] {
      for (size_t i = 0; i < bodies.size(); ++i) {
        bodies[i].velocity.add(motion.dt / 2, acceleration_of(i, bodies, motion.softening));
      }
    };
    kick();
    for (Tracked& body : bodies) body.position.add(motion.dt, body.velocity);
    kick();
    return std::all_of(bodies.begin(), bodies.end(), [&](const Tracked& body) {
      return body.position.error <= motion.softening / 20;
    });
  }

  // A body's light is shared among the four pixels round it, by how near each is. So no rounding
  // can move all of it from one pixel to the next.
  static std::vector<Expected> picture_of(const std::vector<Tracked>& bodies, double view) {
    constexpr double kTints[2][3] = {{0.35, 0.6, 1}, {1, 0.55, 0.25}};
    const auto height = static_cast<double>(picture_height({bodies.size()}));
    const auto width = static_cast<double>(picture_width({bodies.size()}));
    const double scale = height / (2 * view);
    struct Light {
      double amount, error, bodies;
    };
    std::vector<Light> lights(static_cast<size_t>(3 * height * width));
    for (size_t i = 0; i < bodies.size(); ++i) {
      const double x = width / 2 + scale * bodies[i].position.parts[0];
      const double y = height / 2 - scale * bodies[i].position.parts[1];
      const double slack = scale * bodies[i].position.error + rounding_bound(4, width);
      const auto near = [&](double place, double extent) {  // The first pixel, and past the last.
        return std::pair{static_cast<size_t>(std::clamp(place - slack, 0.0, extent)),
                         static_cast<size_t>(std::clamp(place + slack + 2, 0.0, extent))};
      };
      const auto share = [](double place, size_t pixel) {
        return std::max(1 - std::abs(place - static_cast<double>(pixel)), 0.0);
      };
      for (auto [row, rows] = near(y, height); row < rows; ++row) {
        for (auto [col, cols] = near(x, width); col < cols; ++col) {
          for (size_t channel = 0; channel < 3; ++channel) {
            Light& light = lights[3 * (row * static_cast<size_t>(width) + col) + channel];
            light.amount += kTints[i >= bodies.size() / 2][channel] * share(y, row) * share(x, col);
            light.error += 2 * slack;
            ++light.bodies;
          }
        }
      }
    }
    const auto level = [](double light) { return 255 * light / (light + kHalfLight); };
    std::vector<Expected> picture;
    picture.reserve(lights.size());
    for (const Light& light : lights) {
      const double error = light.error + rounding_bound(light.bodies + 5, light.amount);
      const double value = level(light.amount);
      const double change = std::max(level(light.amount + error) - value,
                                     value - level(std::max(light.amount - error, 0.0)));
      picture.push_back({value, static_cast<float>(change) + rounding_bound(4, value)});
    }
    return picture;
  }

  // Two tilted discs of stars, each in orbit round a core that has nine tenths of its mass. They
  // fall past each other the same way round as they spin, which draws out the longest tails.
  static void make_galaxies(std::vector<Array>& inputs, Random&) {
    const size_t count = inputs[0].shape[0];
    const double softening = Motion{}.softening;
    for (size_t i = 0; i < count; ++i) {
      float* const body = &inputs[0].values[7 * i];  // It holds random numbers from -1 to 1.
      const bool is_second = i >= count / 2;
      const bool is_core = i == 0 || i == count / 2;
      const double side = is_second ? 1 : -1;
      const double tilt = is_second ? -0.7 : 0.25;
      const double within = (body[0] + 1) / 2;  // The share of the disc's mass that is further in.
      const double radius = is_core ? 0 : 0.01 + std::pow(within, 1.25);
      const double speed =
          radius * std::sqrt((0.9 + 0.1 * within) / std::pow(std::hypot(radius, softening), 3));
      const double cosine = std::cos(M_PI * body[1]);
      const double sine = std::sin(M_PI * body[1]);
      const std::array<double, 7> made{
          1.5 * side + radius * cosine,
          -1.2 * side + radius * sine * std::cos(tilt),
          radius * (sine * std::sin(tilt) + 0.02 * body[2]),
          is_core ? 0.9 : (0.2 + 0.1 * body[3]) / static_cast<double>(count),
          -speed * sine,
          0.36 * side + speed * cosine * std::cos(tilt),
          speed * cosine * std::sin(tilt)};
      for (size_t part = 0; part < 7; ++part) body[part] = static_cast<float>(made[part]);
    }
  }
};

}  // namespace cuda100
