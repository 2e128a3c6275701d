#include "prefab/override_paths.hpp"

#include "base/text.hpp"

namespace keepsake::detail {

namespace {

/// In the order of OverrideKind, after `data`.
constexpr std::string_view kind_marks = "-@/=";

} // namespace

OverridePath OverridePath::parse(std::string_view text) noexcept {
    const std::size_t mark = text.empty() ? std::string_view::npos : kind_marks.find(text.front());
    return mark == std::string_view::npos ? OverridePath{OverrideKind::data, text}
                                          : OverridePath{static_cast<OverrideKind>(mark + 1), text.substr(1)};
}

std::string OverridePath::text() const {
    return concat(kind == OverrideKind::data ? "" : kind_marks.substr(static_cast<std::size_t>(kind) - 1, 1), subject);
}

bool has_path(const Overrides& overrides, std::string_view path) {
    const std::string prefix = concat(path, ".");
    const auto below = overrides.lower_bound(prefix);
    return overrides.contains(path) || (below != overrides.end() && below->starts_with(prefix));
}

bool is_within(std::string_view text, std::string_view path) noexcept {
    const char separator = OverridePath::parse(text).kind == OverrideKind::destroyed_part ? '/' : '.';
    return text.starts_with(path) && (path.empty() || text.size() == path.size() || text[path.size()] == separator);
}

bool names_type(std::string_view text, std::string_view type) noexcept {
    const auto [kind, subject] = OverridePath::parse(text);
    return kind <= OverrideKind::removal && is_within(subject, type);
}

Error no_such_override(std::string_view path) {
    return {ErrorCode::not_found, concat("the entity has no override ", quote(path))};
}

std::string absence_of(const TableType& type) {
    return OverridePath{type.role == Role::property ? OverrideKind::property : OverrideKind::removal, type.name}.text();
}

OverridePieces::OverridePieces(const TableType& type)
    : fields_{*type.layout}, whole_{type.role == Role::property ? absence_of(type) : type.name},
      absence_{absence_of(type)} {
    for (std::size_t piece = 0; piece < fields_.size(); ++piece) {
        std::string& path = paths_.emplace_back(whole_);
        for (const std::string& key : fields_[piece].path) {
            path += concat(".", key);
        }
    }
    if (paths_.empty()) {
        paths_.push_back(whole_);
    }
}

FlatFields::Mask OverridePieces::overridden(const Overrides& overrides) const {
    FlatFields::Mask mask;
    for (const std::string& path : paths_) {
        mask.push_back(overrides.contains(path) || overrides.contains(whole_) ? 1 : 0);
    }
    return mask;
}

void OverridePieces::split(ByteView row, std::vector<ByteView>& pieces) const {
    fields_.size() == 0 ? pieces.assign(1, row) : fields_.split(row, nullptr, pieces);
}

} // namespace keepsake::detail
