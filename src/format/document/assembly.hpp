#pragma once

#include "format/decoded.hpp"
#include "format/document/marks.hpp"
#include "format/document/precedent.hpp"

#include <array>
#include <deque>
#include <map>

namespace keepsake::detail {

/// Gathers what a document says into tables. Keys come in any order and references point ahead, so until finish() an
/// entity goes by its number in the file.
class Assembly {
public:
    struct Pile;
    using Followers = std::array<Pile*, 6>;

    /// The components of one type and version.
    struct Pile {
        Pile(std::string_view type, std::optional<std::uint32_t> stated) : name{type}, version{stated} {}

        std::string name;
        std::optional<std::uint32_t> version;
        bool wanted = true;
        /// Whether it may be ESEngine's copy of the hierarchy.
        bool may_be_hierarchy = false;
        std::uint64_t stored_size = 0;
        /// In the schema's layout, if it has this type and version.
        std::optional<TableBuilder> typed;
        std::optional<TableBuilder> dynamic;

        /// The parser's: a component up to its data, its data, and the types that came after it, the latest first.
        KeysPrecedent head;
        RowPrecedent row;
        Followers followers{};
    };

    Assembly(const ReadRequest& request, Decoded& result, Problems& problems);

    [[nodiscard]] SnapshotData& world() noexcept { return result_.world; }
    [[nodiscard]] PendingReferences& references() noexcept { return references_; }

    /// Returns its number. `parent` is a number too, or `no_id`.
    Id add_entity(Id parent, std::size_t origin);
    void set_id(Id entity, Id id, std::size_t origin);
    void set_guid(Id entity, std::string_view text, std::size_t origin);
    [[nodiscard]] TableBuilder& property(Property property) { return properties_[static_cast<std::size_t>(property)]; }
    /// From `parentId`, which holds an id of the file's.
    void claim_parent(Id entity, Id parent_id, std::size_t origin);

    [[nodiscard]] Pile& pile(std::string_view type, std::optional<std::uint32_t> version);
    void add_dynamic(Pile& pile, Id entity, const Value& data, std::size_t origin);
    void set_registry(Role role, const Value& entries, const Place& place);

    /// In a document that is not `complete`, a missing target is no news.
    void finish(bool complete);

private:
    struct Listed {
        std::uint32_t version = 1;
        NestedVersions nested;
    };
    using Registry = std::multimap<std::string, Listed, std::less<>>;

    struct Claim {
        Id entity = no_id;
        Id other_id = no_id;
        std::size_t origin = nowhere;
    };

    bool take_hierarchy(Id entity, const Value& data, std::size_t origin);
    void settle_ids();
    void settle_parents(Problems& problems);
    void settle_components();
    void settle_resources();
    void add_table(Table table);
    [[nodiscard]] Id id_of(Id entity) const { return ids_[static_cast<std::size_t>(entity)]; }

    const ReadRequest& request_;
    Decoded& result_;
    Problems& problems_;

    /// By number.
    std::vector<Id> ids_;
    std::vector<std::size_t> id_origins_;
    std::deque<TableBuilder> properties_;
    std::vector<Claim> parent_claims_;
    std::vector<Claim> child_claims_;
    PendingReferences references_;

    std::deque<Pile> piles_;
    std::vector<Pile*> first_piles_;
    std::map<std::pair<std::string_view, std::optional<std::uint32_t>>, Pile*> piles_by_key_;
    Registry component_types_;
    Registry resource_types_;
};

} // namespace keepsake::detail
