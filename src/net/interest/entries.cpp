#include "net/interest/entries.hpp"

#include "net/wire/row_codec.hpp"

namespace keepsake::detail {
namespace {

template <class Visit>
void for_each_row_news(const SentWorld& world, const SentWorld::News* news, Visit visit) {
    for (std::uint32_t number = news != nullptr ? news->first_row : SentWorld::no_news; number != SentWorld::no_news;
         number = world.row_news(number).next) {
        visit(world.row_news(number));
    }
}

} // namespace

void EntryEncoder::write(const Entry& entry) {
    if (entry.kind != Entry::Kind::news) {
        return entry.kind == Entry::Kind::enter ? write_whole(entry.index, entry.slot) : out_.leave(entry.index);
    }
    const SentWorld::News* news = world_.news_of(entry.slot);
    if (news != nullptr && entry.held.empty() && !entry.is_referrer && !news->has_new_owner) {
        const SentWorld::RowNews& row = world_.row_news(news->first_row);
        if (const SentType& type = world_.types()[row.type];
            row.next == SentWorld::no_news && row.had && row.has && row.targets.size == 0 && !type.is_private) {
            return out_.change_alone(entry.index, row.type, type.wire.mask_size(), world_.bytes(row.piece));
        }
    }
    write_news(entry, news);
}

void EntryEncoder::write_whole(EntityIndex index, Slot slot) {
    slot == scene_slot ? out_.begin(index) : out_.enter(index, world_.id_of(slot));
    const bool owns = is_own(world_.owner_of(slot));
    world_.rows_of(slot).for_each([&](const RowList::Row& row) {
        if (owns || !world_.types()[row.type].is_private) {
            write_apart(row.type, {}, row.bytes);
        }
    });
    out_.has_rows() ? void() : out_.clear();
}

void EntryEncoder::write_news(const Entry& entry, const SentWorld::News* news) {
    out_.begin(entry.index);
    const bool owns = is_own(world_.owner_of(entry.slot));
    const bool owned = news != nullptr ? is_own(news->former_owner) : owns;
    for_each_row_news(world_, news, [&](const SentWorld::RowNews& row) {
        const bool is_public = !world_.types()[row.type].is_private;
        if (!entry.held.find(row.type)) {
            write_row_news(entry.slot, row, row.had && (is_public || owned), row.has && (is_public || owns));
        }
    });
    // The shared pieces are relative to rows that the client has never had.
    entry.held.for_each([&](const RowList::Row& held) {
        const std::optional<RowList::Row> now = world_.rows_of(entry.slot).find(held.type);
        write_apart(held.type, held.tick != 0 ? Row{held.bytes} : Row{}, now ? Row{now->bytes} : Row{});
    });
    if (!entry.is_referrer && owns == owned) {
        return;
    }
    world_.rows_of(entry.slot).for_each([&](const RowList::Row& row) {
        const SentType& type = world_.types()[row.type];
        if (row.tick != world_.tick() && (type.is_private || type.wire.refers) && !entry.held.find(row.type)) {
            write_apart(row.type, !type.is_private || owned ? Row{row.bytes} : Row{},
                        !type.is_private || owns ? Row{row.bytes} : Row{});
        }
    });
}

void EntryEncoder::write_row_news(Slot slot, const SentWorld::RowNews& row, bool had, bool has) {
    const auto is_steady = [&](Id id) { return knows(id) && crossing_of(id) == 0; };
    if (has && had == row.had && std::ranges::all_of(world_.targets(row.targets), is_steady)) {
        return had ? out_.change(row.type, world_.bytes(row.piece)) : out_.set(row.type, world_.bytes(row.piece));
    }
    const std::optional<RowList::Row> now = has ? world_.rows_of(slot).find(row.type) : std::nullopt;
    write_apart(row.type, had ? Row{world_.bytes(row.before)} : Row{}, now ? Row{now->bytes} : Row{});
}

void EntryEncoder::write_apart(TypeIndex index, Row before, Row after) {
    const WireType& type = world_.types()[index].wire;
    Bytes old_row;
    Bytes new_row;
    bool has_replaced_target = false;
    if (before && type.refers) {
        before = old_row = with_references(
            type, *before, [&](Id id) { return crossing_of(id) != 0 ? (crossing_of(id) & has_left) != 0 : knows(id); });
    }
    if (after && type.refers) {
        after = new_row = with_references(type, *after, [&](Id id) {
            has_replaced_target = has_replaced_target || crossing_of(id) == (has_entered | has_left);
            return knows(id);
        });
    }
    // An empty list would tell of hidden children.
    for (Row* row : {&before, &after}) {
        *row = index == children_type && row->value_or(ByteView{}).size() < sizeof(Id) ? Row{} : *row;
    }
    if (!after) {
        return before ? out_.remove(index) : void();
    }
    const bool is_same = before && same_bytes(*before, *after);
    if (is_same && !has_replaced_target) {
        return;
    }
    const bool is_whole = !before || is_same;
    {
        ByteWriter piece{piece_};
        is_whole ? write_whole_row(type, *after, piece) : write_row_change(type, *before, *after, piece);
    }
    is_whole ? out_.set(index, piece_) : out_.change(index, piece_);
}

void hold_news(const SentWorld& world, Slot slot, RowList& held) {
    for_each_row_news(world, world.news_of(slot), [&](const SentWorld::RowNews& row) {
        // A budget holds back nothing from an owner.
        if (!world.types()[row.type].is_private && !held.find(row.type)) {
            held.set({row.type, row.had ? 1U : 0U, world.bytes(row.before)});
        }
    });
}

std::size_t cost_of(const Entry& entry, const SentWorld& world, ClientId client) {
    constexpr std::size_t head = 2;
    constexpr std::size_t code = 2;
    const bool enters = entry.kind == Entry::Kind::enter;
    const auto is_sent = [&, owns = world.owner_of(entry.slot) == client](TypeIndex type) {
        return owns || !world.types()[type].is_private;
    };
    Bytes bytes;
    ByteWriter out{bytes};
    std::size_t cost = head;
    enters ? out.put_varint(bits_of(world.id_of(entry.slot))) : void();
    for_each_row_news(world, enters ? nullptr : world.news_of(entry.slot), [&](const SentWorld::RowNews& row) {
        cost += is_sent(row.type) && !entry.held.find(row.type) ? code + row.piece.size : 0;
    });
    world.rows_of(entry.slot).for_each([&](const RowList::Row& row) {
        if (const std::optional<RowList::Row> held = entry.held.find(row.type); held || (enters && is_sent(row.type))) {
            const WireType& type = world.types()[row.type].wire;
            held && held->tick != 0 ? write_row_change(type, held->bytes, row.bytes, out)
                                    : write_whole_row(type, row.bytes, out);
            cost += code;
        }
    });
    return cost + out.size();
}

} // namespace keepsake::detail
