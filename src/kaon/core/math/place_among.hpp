#pragma once

#include <algorithm>
#include <vector>

namespace kaon::detail {

/// The index of `item` in a short list of distinct items, to whose end it is added if it is new.
template <class Item>
int place_among(std::vector<Item>& known, const Item& item) {
  const auto place = static_cast<int>(std::ranges::find(known, item) - known.begin());
  if (place == std::ssize(known)) known.push_back(item);
  return place;
}

}  // namespace kaon::detail
