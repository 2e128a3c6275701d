#include "schema/spare_values.hpp"

#include <limits>

namespace keepsake::detail {

SpareValues::SpareValues(const Layout& closed)
    : closed_{closed}, next_{with_number_type(closed.number, []<class T>(T) {
          if constexpr (std::is_integral_v<T>) {
              return static_cast<std::uint64_t>(std::numeric_limits<T>::max() - 1);
          } else {
              return std::uint64_t{0};
          }
      })} {}

std::optional<std::uint64_t> SpareValues::bits_for(std::string_view name) {
    // They last as long as the schema, so files must not be able to add them without end.
    constexpr std::size_t most = 65'536;
    const std::scoped_lock lock{mutex_};
    if (const auto known = by_name_.find(name); known != by_name_.end()) {
        return known->second;
    }
    while (next_ != 0 && closed_.find_enumerator(next_) != nullptr) {
        --next_;
    }
    if (next_ == 0 || by_name_.size() == most) {
        return std::nullopt;
    }
    const std::string*& given = by_bits_[next_];
    given = &by_name_.emplace(name, next_).first->first;
    return next_--;
}

const std::string* SpareValues::name_of(std::uint64_t bits) const {
    const std::scoped_lock lock{mutex_};
    const auto found = by_bits_.find(bits);
    return found != by_bits_.end() ? found->second : nullptr;
}

} // namespace keepsake::detail
