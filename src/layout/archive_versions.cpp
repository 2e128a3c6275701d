#include "base/text.hpp"

#include <keepsake/archive_versions.hpp>
#include <keepsake/detail/fatal.hpp>

#include <algorithm>

namespace keepsake {

ArchiveVersions& ArchiveVersions::add(const Guid& guid, std::string_view name, std::int32_t latest) {
    detail::require(detail::is_name(name), "a subsystem's name must be UTF-8, of 1 to 255 bytes");
    detail::require(guid && find(guid) == nullptr, "a subsystem's guid is zero, or is used twice", name);
    detail::require(latest >= 0, "archive versions start at 0", name);
    versions_.insert(std::ranges::lower_bound(versions_, guid, {}, &ArchiveVersion::guid),
                     {guid, std::string{name}, latest});
    return *this;
}

const ArchiveVersion* ArchiveVersions::find(const Guid& guid) const noexcept {
    const auto found = std::ranges::find(versions_, guid, &ArchiveVersion::guid);
    return found == versions_.end() ? nullptr : &*found;
}

} // namespace keepsake
