#include "schema/spare_values.hpp"

#include <limits>

namespace keepsake::detail {

SpareValues& SpareValues::of(const Binding* enumeration, Kind number) {
    static std::mutex mutex;
    // Never destroyed, since a scene may be a static too.
    static auto* const all = new std::map<const Binding*, SpareValues>;
    const std::scoped_lock lock{mutex};
    return all->try_emplace(enumeration, number).first->second;
}

SpareValues::SpareValues(Kind number)
    : next_{with_number_type(number, []<class T>(T) {
          if constexpr (std::is_integral_v<T>) {
              return static_cast<std::uint64_t>(std::numeric_limits<T>::max() - 1);
          } else {
              return std::uint64_t{0};
          }
      })} {}

std::optional<std::uint64_t> SpareValues::bits_for(std::string_view name, const Layout& closed) {
    // They last as long as the program, so files must not be able to add them without end.
    constexpr std::size_t most = 65'536;
    const std::scoped_lock lock{mutex_};
    for (auto [known, end] = by_name_.equal_range(name); known != end; ++known) {
        if (closed.find_enumerator(known->second) == nullptr) {
            return known->second;
        }
    }
    while (next_ != 0 && closed.find_enumerator(next_) != nullptr) {
        --next_;
    }
    if (next_ == 0 || by_name_.size() == most) {
        return std::nullopt;
    }
    const std::string*& given = by_bits_[next_];
    given = &by_name_.emplace(name, next_)->first;
    return next_--;
}

const std::string* SpareValues::name_of(std::uint64_t bits) const {
    const std::scoped_lock lock{mutex_};
    const auto found = by_bits_.find(bits);
    return found != by_bits_.end() ? found->second : nullptr;
}

} // namespace keepsake::detail
