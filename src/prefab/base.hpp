#pragma once

#include "base/problems.hpp"
#include "layout/table_type.hpp"

#include <keepsake/guid.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace keepsake::detail {

/// A component or property of a prefab's part. Its references are the indices of parts.
struct BaseRow {
    struct Reference {
        std::size_t offset = 0;
        std::size_t part = 0;
    };

    TableTypePtr type;
    Bytes bytes;
    std::vector<Reference> references = {};
    /// It has more that each instance has its own of: the guid of one of the parts, or a shared object.
    bool names_others = false;
};

struct BasePart {
    /// The names below the root, between slashes; empty for the root.
    std::string path;
    /// The path that it had when it joined the prefab, and how many siblings had its name then, itself included.
    std::string key = {};
    std::uint32_t namesakes = 1;
    Guid guid = {};
    /// Its id in the prefab's file, if it came from one.
    Id file_id = no_id;
    std::string name = {};
    /// `nowhere` for the root.
    std::size_t parent = nowhere;
    /// By role and name.
    std::vector<BaseRow> rows = {};

    /// The bytes of its runtime components, by pool. They tell whether an instance still has one as it was given.
    std::map<std::uint64_t, Bytes> unsaved = {};

    /// The position among `rows`; `nowhere` if it has none.
    [[nodiscard]] std::size_t find(const TableType& type) const noexcept;
};

/// The properties that follow the prefab unless they are overridden.
inline constexpr std::array prefab_properties{Property::tag, Property::update_order, Property::inactive,
                                              Property::disabled};

/// Whether an instance can have this table's rows from its prefab.
[[nodiscard]] bool is_inheritable(const TableType& type);

/// The saved data of one state of a prefab, which its instances are held against. Immutable.
class PrefabBase {
public:
    enum class Origin : std::uint8_t {
        library,
        /// As a save remembers it.
        save,
        /// Nothing is known of the prefab, so this is one part with defaults, and no save holds it.
        guess,
    };

    /// The root comes first, and each parent before its children. Without a `record`, the rows give it.
    PrefabBase(Origin origin, std::vector<BasePart> parts, Value record = {});
    PrefabBase(const PrefabBase&) = delete;
    PrefabBase& operator=(const PrefabBase&) = delete;
    ~PrefabBase() = default;

    [[nodiscard]] Origin origin() const noexcept { return origin_; }
    [[nodiscard]] const std::vector<BasePart>& parts() const noexcept { return parts_; }
    /// These give `nowhere` if there is no such part.
    [[nodiscard]] std::size_t find(std::string_view path) const;
    [[nodiscard]] std::size_t find_key(std::string_view key) const;
    [[nodiscard]] std::size_t find(const Guid& guid) const;

    /// What a save holds of it; see base_record.hpp.
    [[nodiscard]] const Value& record() const noexcept { return record_; }
    [[nodiscard]] bool is_same_as(const PrefabBase& other) const {
        return this == &other || encoded_ == other.encoded_;
    }

private:
    Origin origin_;
    std::vector<BasePart> parts_;
    std::map<std::string_view, std::size_t> by_path_;
    std::map<std::string_view, std::size_t> by_key_;
    std::map<Guid, std::size_t> by_guid_;
    Value record_;
    Bytes encoded_;
};

using BasePtr = std::shared_ptr<const PrefabBase>;

} // namespace keepsake::detail
