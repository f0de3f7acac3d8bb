#pragma once

// The declared-access launch for star stencils. A CPU thread runs along a line with points in its SIMD lanes; a GPU
// thread takes one point from each line of a stack.

#include "kaon/pde/grid/grid.hpp"

namespace kaon::detail {

/// Points `step` apart along x, one in each lane, and their neighbours. A neighbour beyond the boundary is the point
/// itself. Only a star of one lane lies on the boundary.
template <class R, int D, int step>
struct Star {
  using Real = R;
  static constexpr int lanes = lanes_of<Real>;

  /// The first lane's indices along the axes, and its places in a field.
  int index[3];
  LocalIndex centre;
  LocalIndex beside[D][2];

  KAON_INLINE Real load(const double* field, LocalIndex place) const {
    const Real low = load_pack<Real>(field + place);
    if constexpr (step == 1 || lanes == 1) {
      return low;
    } else {
      static_assert(step == 2);
      const Real high = load_pack<Real>(field + place + lanes - 1);
      return make_pack<Real>(
          [&](int at) { return 2 * at < lanes ? lane(low, 2 * at) : lane(high, 2 * at + 1 - lanes); });
    }
  }
  KAON_INLINE void store(double* field, const Real& value) const {
    if constexpr (step == 1) {
      store_pack(field + centre, value);
    } else {
      KAON_UNROLL
      for (int at = 0; at < lanes; ++at) field[centre + step * at] = lane(value, at);
    }
  }

  /// A CPU's own prefetcher loses track at each page and each short line.
  KAON_INLINE void look_ahead([[maybe_unused]] const double* field, [[maybe_unused]] LocalIndex place) const {
    if constexpr (lanes > 1) {
      KAON_UNROLL
      for (int at = 0; at < step * lanes; at += 8) __builtin_prefetch(field + place + at + 512, 0, 2);
    }
  }

  /// Zero at the boundary, and otherwise -1 below or 1 above.
  KAON_INLINE int offset(const GridPart& grid, int axis, int side) const {
    if (lanes > 1) return 2 * side - 1;
    return side == 0 ? (index[axis] > 0 ? -1 : 0) : index[axis] + 1 < grid.points[axis] ? 1 : 0;
  }
  KAON_INLINE bool is_end(const GridPart& grid, int axis) const { return lanes == 1 && grid.is_end(axis, index[axis]); }
  KAON_INLINE Real indices(int axis) const {
    const double first = index[axis];
    return first + make_pack<Real>([&](int at) { return axis == 0 ? 1.0 * step * at : 0.0; });
  }
};

template <int D, int step, class Body>
struct StencilWalk {
  GridPart grid;
  const LineStack* stacks;
  int colour;
  /// A GPU's threads along a line, and in a stack: as many, or as many for each of its lines.
  int width;
  int items_in_stack;
  Body body;

  template <class Real>
  KAON_INLINE Star<Real, D, step> star_at(const LineStack& stack, int line, int i) const {
    Star<Real, D, step> star;
    star.index[0] = i;
    star.index[1] = stack.j + (D == 2 ? line : 0);
    star.index[2] = stack.k + (D == 3 ? line : 0);
    star.centre = stack.along[line + 1] + i;
    KAON_UNROLL
    for (int side = 0; side < 2; ++side) {
      star.beside[0][side] = star.centre + star.offset(grid, 0, side);
      star.beside[1][side] = stack.beside[side][line] + i;
      star.beside[D - 1][side] = stack.along[line + 2 * side] + i;
    }
    return star;
  }

  KAON_INLINE int first_in_line(const LineStack& stack, int line) const {
    return step == 1 ? 0 : (stack.j + stack.k + line + colour) % 2;
  }

  template <class Real>
  KAON_INLINE void visit(const LineStack& stack, int line, int i) const {
    const auto star = star_at<Real>(stack, line, i);
    body.store(star, body.compute(star));
  }

  KAON_INLINE void walk_line(const LineStack& stack) const {
    using Wide = Pack<double>;
    const int last = grid.points[0] - 1;
    constexpr int span = step * lanes_of<Wide>;
    const auto is_within = [&](int axis, int index) { return index > 0 && index + 1 < grid.points[axis]; };
    const bool is_interior = is_within(1, stack.j) && (D == 2 || is_within(2, stack.k));
    for (int i = first_in_line(stack, 0); i <= last; i += step) {
      if (is_interior && i > 0 && i + span - step < last) {
        // The last pack overlaps the one before it. Both see the old values, and so store the same. Computing it
        // any sooner would jump ahead of the prefetcher.
        const int tail = i + (last - 1 - i) / step * step - (span - step);
        for (; i + span <= tail; i += span) visit<Wide>(stack, 0, i);
        const auto star = star_at<Wide>(stack, 0, tail);
        const auto result = body.compute(star);
        if (i < tail) visit<Wide>(stack, 0, i);
        body.store(star, result);
        i = tail + span;
      }
      if (i <= last) visit<double>(stack, 0, i);
    }
  }

  /// All loads come before any store, so that they are in flight together.
  KAON_INLINE void climb_stack(const LineStack& stack, int column) const {
    using Point = Star<double, D, step>;
    decltype(body.compute(Point())) results[LineStack::depth];
    const auto index_in = [&](int line) { return step * column + first_in_line(stack, line); };
    const auto is_there = [&](int line) {
      return line < stack.lines && (step == 1 || index_in(line) < grid.points[0]);
    };
    KAON_UNROLL
    for (int line = 0; line < LineStack::depth; ++line) {
      const Point star = star_at<double>(stack, line, step == 1 || is_there(line) ? index_in(line) : 0);
      if constexpr (Body::is_light) {
        results[line] = body.compute(star);
      } else if (is_there(line)) {
        body.store(star, body.compute(star));
      }
    }
    KAON_UNROLL
    for (int line = 0; line < LineStack::depth; ++line) {
      if (Body::is_light && is_there(line)) body.store(star_at<double>(stack, line, index_in(line)), results[line]);
    }
  }

  KAON_INLINE void visit_one(const LineStack& stack, int line, int column) const {
    const int i = step * column + first_in_line(stack, line);
    if (line < stack.lines && i < grid.points[0]) visit<double>(stack, line, i);
  }

  KAON_INLINE void operator()(LocalIndex item) const {
    const LineStack& stack = stacks[on_gpu ? item / items_in_stack : item];
    if constexpr (!on_gpu) {
      walk_line(LineStack(stack));
    } else if (step == 1 || items_in_stack == width) {
      climb_stack(LineStack(stack), item % items_in_stack);
    } else {
      visit_one(stack, item % items_in_stack / width, item % width);
    }
  }
};

/// Queues body.store(star, body.compute(star)) for every owned point, or with step 2 for colour 0 or 1 of a
/// chequerboard. D is 2 also for an interval. Body::is_light says that a GPU thread can hold several results at once.
template <int D, int step = 1, class Body>
void launch_stencil(Context& context, Kernel kernel, const Access& access, const Grid& grid, const Body& body,
                    int colour = 0) {
  const int width = divide_up(grid.part().points[0], step);
  // A grid that cannot fill the GPU takes as long as one thread does, so in its many sweeps a thread gets one point.
  const bool is_small = step == 2 && grid.partition().local_size() <= 300000;
  const int items_in_stack = !on_gpu ? 1 : is_small ? LineStack::depth * width : width;
  kernel.item_weight = on_gpu ? 2 * LineStack::depth : width;
  const Items items(grid.interior_stacks() * items_in_stack,
                    static_cast<LocalIndex>(grid.stacks().size()) * items_in_stack);
  launch(context, kernel, access, items,
         StencilWalk<D, step, Body>{grid.part(), grid.stacks().data(), colour, width, items_in_stack, body});
}

}  // namespace kaon::detail
