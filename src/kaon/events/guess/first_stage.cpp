#include "kaon/events/guess/first_stage.hpp"

#include <cfloat>

#include "kaon/core/launch.hpp"
#include "kaon/core/math/random.hpp"

namespace kaon::detail::events {
namespace {

using Floats = Pack<float>;
constexpr int float_lanes = pack_width<float>;

/// A point's two random numbers here: for thinning, and for training. The first pair with this key is the clustering's.
KAON_INLINE RandomSequence stage_randoms(std::uint64_t seed, std::uint32_t stream, GlobalIndex number) {
  return {~seed, static_cast<std::uint64_t>(number), stream, 1};
}

/// How much a point counts in training, by its weight over the usual one. Heavy points matter most.
KAON_INLINE double emphasis_of(double ratio) { return 0.25 + smaller(ratio, 8); }

KAON_INLINE void apply_layer(const float* layer, int count, const Floats* inputs, Floats* units) {
  // So many sums stay in registers.
  constexpr int tile = on_gpu ? 32 : simd_bytes == 64 ? 16 : 8;
  for (int first = 0; first < hidden_units; first += tile) {
    Floats sums[tile];
    const auto* weights = static_cast<const float*>(__builtin_assume_aligned(layer + first, 16));
    KAON_UNROLL
    for (int unit = 0; unit < tile; ++unit) sums[unit] = splat<Floats>(weights[unit]);
    for (int input = 0; input < count; ++input) {
      weights = static_cast<const float*>(__builtin_assume_aligned(weights + hidden_units, 16));
      const Floats value = in_register(inputs[input]);
      KAON_UNROLL
      for (int unit = 0; unit < tile; ++unit) sums[unit] += weights[unit] * value;
    }
    KAON_UNROLL
    for (int unit = 0; unit < tile; ++unit) units[first + unit] = larger(sums[unit], Floats{});
  }
}

KAON_INLINE Floats apply_network(const float* parameters, int count, const Floats* inputs) {
  Floats units[2][hidden_units];
  for (int layer = 0; layer < hidden_layers; ++layer) {
    const int own_count = layer == 0 ? count : hidden_units;
    apply_layer(parameters, own_count, layer == 0 ? inputs : units[1 - layer % 2], units[layer % 2]);
    parameters += std::ptrdiff_t{own_count + 1} * hidden_units;
  }
  Floats sum = splat<Floats>(parameters[hidden_units + count]);
  for (int unit = 0; unit < hidden_units; ++unit) sum += parameters[unit] * units[1 - hidden_layers % 2][unit];
  for (int input = 0; input < count; ++input) sum += parameters[hidden_units + input] * inputs[input];
  return sum;
}

}  // namespace

void FirstStage::set_guess(ElementGuess guess) {
  if (guess.parameters != guess_.parameters) parameters_ = upload(context_, "kaon::events::guess", guess.parameters);
  guess_ = std::move(guess);
}

void FirstStage::guess_elements(const PointBatch& batch) const {
  const GuessInputs inputs = inputs_;
  const float* parameters = parameters_.data();
  const SlotList slots{batch.size};
  for_each(
      context_, {"kaon::events::guess", batch.momenta.first(batch.size).bytes(), point_weight * float_lanes},
      divide_up(batch.size, float_lanes), KOKKOS_LAMBDA(LocalIndex pack) {
        const auto slot_of = [&](int index) { return slots.at_or_last(pack * float_lanes + index); };
        Floats values[GuessInputs::most_inputs];
        inputs.fill(batch, slot_of, values);
        const Floats guess = apply_network(parameters, inputs.count(), values);
        for (int index = 0; index < float_lanes; ++index)
          batch.matrix_elements(slot_of(index)) = std::exp(static_cast<double>(lane(guess, index)));
      });
}

SlotList FirstStage::thin(std::uint64_t seed, std::uint32_t stream, const PointBatch& batch) const {
  const double ceiling = guess_.ceiling, least = guess_.least_survival;
  const bool thins = has_guess();
  for_each(
      context_, {"kaon::events::thin", 48.0 * batch.size, 4}, batch.size, KOKKOS_LAMBDA(LocalIndex slot) {
        double survival = 1;
        if (thins) {
          const double guessed = batch.magnitudes(slot) * batch.matrix_elements(slot) / batch.densities(slot);
          // Where single precision has failed, the point is kept.
          if (guessed > 0 && guessed < ceiling) survival = larger(guessed / ceiling, least);
        }
        batch.survivals(slot) = survival;
        if (batch.magnitudes(slot) != 0 && stage_randoms(seed, stream, batch.numbers(slot)).next() < survival) {
          batch.listed(batch.claim()) = slot;
        } else {
          batch.matrix_elements(slot) = batch.weights(slot) = batch.magnitudes(slot) = batch.squares(slot) = 0;
        }
      });
  return {batch.claimed(context_), batch.listed.data()};
}

void FirstStage::add_samples(std::uint64_t seed, std::uint32_t stream, const PointBatch& batch, double typical,
                             double rate, TrainingSamples& samples) const {
  const char* label = "kaon::events::training_samples";
  for_each(
      context_, {label, 24.0 * batch.size, 4}, batch.size, KOKKOS_LAMBDA(LocalIndex slot) {
        const double ratio = batch.magnitudes(slot) / typical;
        if (!(ratio > 0 && ratio <= DBL_MAX && batch.matrix_elements(slot) > 0)) return;
        RandomSequence random = stage_randoms(seed, stream, batch.numbers(slot));
        random.next();
        if (random.next() < rate * emphasis_of(ratio)) batch.listed(batch.claim()) = slot;
      });
  const LocalIndex count = batch.claimed(context_);
  const GuessInputs inputs = inputs_;
  const std::size_t width = TrainingSamples::first_input + inputs.count();
  const auto rows = allocate<DeviceView<float>>(label, width * count);
  const auto numbers = allocate<DeviceView<GlobalIndex>>(label, count);
  for_each(
      context_, {label, 4.0 * static_cast<double>(rows.size()), point_weight}, count, KOKKOS_LAMBDA(LocalIndex index) {
        const LocalIndex slot = batch.listed(index);
        float* row = &rows(index * width);
        numbers(index) = batch.numbers(slot);
        row[TrainingSamples::target] = static_cast<float>(std::log(batch.matrix_elements(slot)));
        row[TrainingSamples::emphasis] =
            static_cast<float>(larger(rate * emphasis_of(batch.magnitudes(slot) / typical), 1));
        inputs.fill(
            batch, [&](int) { return slot; }, row + TrainingSamples::first_input);
      });
  samples.append(download(context_, numbers), download(context_, rows));
}

}  // namespace kaon::detail::events
