#include "kaon/core/exact_sum.hpp"

#include <cmath>

#include "kaon/core/launch.hpp"

namespace kaon {

using namespace detail;

void ExactSum::add(Context& context, const DeviceView<const double>& values) {
  constexpr int terms_in_item = 256;
  const auto count = static_cast<LocalIndex>(values.size());
  const LocalIndex items = divide_up(count, terms_in_item);
  const DeviceView<std::int64_t> totals("kaon::exact_sum::totals", word_count);
  for_each(
      context, {"kaon::exact_sum::add", 8.0 * count, terms_in_item}, items, KOKKOS_LAMBDA(LocalIndex item) {
        Terms terms;
        const LocalIndex stride = on_gpu ? items : 1;
        LocalIndex index = on_gpu ? item : item * terms_in_item;
        for (int term = 0; term < terms_in_item && index < count; ++term, index += stride) terms.add(values(index));
        terms.add_to(totals.data());
      });
  add_words(download(context, totals).data());
}

void ExactSum::add_words(const std::int64_t* added) {
  for (int word = 0; word < word_count; ++word) words_[word] += added[word];
  propagate_carries();
}

// Leaves every digit but the highest, which has the sign, in [0, 2^32).
void ExactSum::propagate_carries() {
  for (int digit = 0; digit + 1 < digits; ++digit) {
    words_[digit + 1] += words_[digit] >> digit_bits;
    words_[digit] &= static_cast<std::int64_t>(digit_mask);
  }
}

ExactSum ExactSum::over_ranks(const Communicator& communicator) const {
  ExactSum total = *this;
  communicator.reduce_in_place(std::span<std::int64_t>(total.words_), MPI_SUM);
  total.propagate_carries();
  return total;
}

double ExactSum::value() const {
  const int sign = words_[digits - 1] < 0 ? -1 : 1;
  ExactSum magnitude;
  for (int digit = 0; digit < digits; ++digit) magnitude.words_[digit] = sign * words_[digit];
  magnitude.propagate_carries();
  double sum = 0;
  for (int digit = 0; digit < digits; ++digit) {
    sum += std::ldexp(static_cast<double>(magnitude.words_[digit]), digit * digit_bits - 1074);
  }
  return sign * sum;
}

}  // namespace kaon
