#pragma once

#include "layout/layout.hpp"

#include <keepsake/schema_file.hpp>

#include <map>
#include <set>
#include <string>

namespace keepsake::detail {

/// Gathers what a schema check finds, each change once.
class Findings {
public:
    /// From now on errors are warnings that end with `excuse`; or errors again, if that is empty.
    void excuse_with(std::string excuse) { excuse_ = std::move(excuse); }
    [[nodiscard]] bool excuses() const noexcept { return !excuse_.empty(); }

    void fail(std::string_view place, std::string_view change, std::string_view remedy);
    void warn(std::string_view place, std::string_view change, std::string_view advice);

    [[nodiscard]] ValidationReport finish() && { return std::move(report_); }

private:
    ValidationReport report_;
    std::set<std::string> said_;
    std::string excuse_;
};

/// The names that a schema has in one place: its types, a struct's fields or an enum's values.
class Names {
public:
    /// `noun` and `retire` are for messages, such as `field` and `.retired`.
    Names(std::string_view noun, std::string_view retire) : noun_{noun}, retire_{retire} {}

    void add(std::string_view name, std::span<const std::string> former_names);
    void add_retired(std::string_view name) { retired_.insert(name); }

    /// Today's name for an old one; empty if there is none.
    [[nodiscard]] std::string_view find(std::string_view name) const;
    [[nodiscard]] bool is_retired(std::string_view name) const { return retired_.contains(name); }

    /// Like find, and reports each of the old names that is neither retired nor leads to the same.
    std::string_view follow(std::string_view place, std::string_view name, std::span<const std::string> former_names,
                            Findings& findings) const;
    /// Reports a name that was retired and no longer is.
    void keep_retired(std::string_view place, std::string_view name, Findings& findings) const;

private:
    std::string_view noun_;
    std::string_view retire_;
    std::map<std::string_view, std::string_view> current_;
    std::set<std::string_view> retired_;
};

/// Such as `raise the version of Player to 3 and add .migrate(2, 3, ...)`.
[[nodiscard]] std::string migration_remedy(const Layout& type);

/// The versions that can be brought to `current`, which is among them.
[[nodiscard]] std::set<std::uint32_t> loadable_versions(std::span<const Migration> migrations, std::uint32_t current);

} // namespace keepsake::detail
