#pragma once

#include "layout/layout.hpp"

#include <map>
#include <mutex>

namespace keepsake::detail {

struct Binding;

/// The numbers that an open enum has given to the names that it lacks. Any threads may share it.
class SpareValues {
public:
    /// There is one for each C++ enum, since the game may copy a number from a scene of one schema to one of another.
    [[nodiscard]] static SpareValues& of(const Binding* enumeration, Kind number);

    explicit SpareValues(Kind number);

    /// One that `closed` does not list, and the same for a name every time. Nothing once there are none left.
    [[nodiscard]] std::optional<std::uint64_t> bits_for(std::string_view name, const Layout& closed);
    /// Null if the number was given to none. The name stays where it is.
    [[nodiscard]] const std::string* name_of(std::uint64_t bits) const;

private:
    mutable std::mutex mutex_;
    /// A name has a second number only if a schema lists its first.
    std::multimap<std::string, std::uint64_t, std::less<>> by_name_;
    std::map<std::uint64_t, const std::string*> by_bits_;
    /// They are given out from the largest down, far from those that games count up.
    std::uint64_t next_;
};

} // namespace keepsake::detail
