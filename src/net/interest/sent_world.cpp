#include "net/interest/sent_world.hpp"

#include "net/wire/row_codec.hpp"

namespace keepsake::detail {

SentWorld::SentWorld(SceneState& state) : state_{state} {}

void SentWorld::begin() {
    ++tick_;
    has_new_handles_ = lineage_ != state_.lineage || aliases_ != state_.ids.map();
    lineage_ = state_.lineage;
    aliases_ = state_.ids.map();
    for (const News& news : news_) {
        has_news_[news.slot / 64] = 0;
    }
    for (const auto& [slot, id] : removed_) {
        free_.push_back(slot);
    }
    added_.clear();
    removed_.clear();
    reseated_.clear();
    news_.clear();
    row_news_.clear();
    targets_.clear();
    out_.emplace(bytes_);
}

Slot SentWorld::add(Id id) {
    if (free_.empty()) {
        free_.push_back(slot_count());
        ids_.emplace_back();
        records_.emplace_back();
        has_news_.resize(ids_.size() / 64 + 1);
    }
    const Slot slot = free_.back();
    free_.pop_back();
    ids_[slot] = id;
    records_[slot].added_at = tick_;
    slots_.set(bits_of(id), slot);
    return added_.emplace_back(slot);
}

void SentWorld::remove(Slot slot) {
    records_[slot].rows.for_each([&](const RowList::Row& row) {
        if (const SentType& type = types_[row.type]; type.wire.refers) {
            const std::size_t kept = targets_.size();
            move_edges(slot, type.wire, row.bytes, std::nullopt);
            targets_.resize(kept);
        }
        paced_.erase(key_of(slot, row.type));
    });
    records_[slot] = {};
    slots_.erase(bits_of(ids_[slot]));
    removed_.emplace_back(slot, std::exchange(ids_[slot], no_id));
}

void SentWorld::put(Slot slot, TypeIndex index, std::optional<ByteView> row) {
    const SentType& type = types_[index];
    if (row && type.wire.has_steps) {
        rounded_.assign(row->begin(), row->end());
        round_to_steps(type.wire, rounded_);
        row = rounded_;
    }
    const std::optional<RowList::Row> before = records_[slot].rows.find(index);
    const bool is_same = before && row ? same_bytes(before->bytes, *row) : !before && !row;
    if (type.every > 1) {
        if (!is_same && before && row && tick_ - before->tick < type.every) {
            return paced_[key_of(slot, index)].assign(row->begin(), row->end());
        }
        paced_.erase(key_of(slot, index));
    }
    if (!is_same) {
        publish(slot, index, before ? std::optional{before->bytes} : std::nullopt, row);
    }
}

void SentWorld::publish(Slot slot, TypeIndex index, std::optional<ByteView> before, std::optional<ByteView> after) {
    const SentType& type = types_[index];
    const std::size_t first_target = targets_.size();
    const bool has_new_targets = type.wire.refers && move_edges(slot, type.wire, before, after);
    if (has_new_targets && type.is_link) {
        reseated_.push_back(slot);
    }
    if (is_new(slot) || !out_) {
        targets_.resize(first_target);
    } else {
        News& news = news_for(slot);
        news.is_urgent = news.is_urgent || type.is_urgent || has_new_targets || !after;
        const auto number = static_cast<std::uint32_t>(row_news_.size());
        RowNews& row = row_news_.emplace_back(
            RowNews{index, std::exchange(news.first_row, number), before.has_value(), after.has_value()});
        row.piece.start = out_->size();
        if (after) {
            before ? write_row_change(type.wire, *before, *after, *out_) : write_whole_row(type.wire, *after, *out_);
        }
        row.piece.size = out_->size() - row.piece.start;
        row.before = {out_->size(), before.value_or(ByteView{}).size()};
        out_->put_bytes(before.value_or(ByteView{}));
        row.targets = {first_target, targets_.size() - first_target};
    }
    after ? records_[slot].rows.set({index, tick_, *after}) : records_[slot].rows.erase(index);
}

bool SentWorld::move_edges(Slot slot, const WireType& type, std::optional<ByteView> before,
                           std::optional<ByteView> after) {
    const std::size_t first = targets_.size();
    if (before) {
        add_targets(type, *before, targets_);
    }
    const std::size_t middle = targets_.size();
    if (after) {
        add_targets(type, *after, targets_);
    }
    std::span<const Id> lost = targets({first, middle - first});
    std::span<const Id> gained = targets({middle, targets_.size() - middle});
    // A long list mostly changes in one place.
    while (!lost.empty() && !gained.empty() && lost.front() == gained.front()) {
        lost = lost.subspan(1);
        gained = gained.subspan(1);
    }
    while (!lost.empty() && !gained.empty() && lost.back() == gained.back()) {
        lost = lost.first(lost.size() - 1);
        gained = gained.first(gained.size() - 1);
    }
    for (const Id id : gained) {
        ++edges_[{id, slot}];
    }
    for (const Id id : lost) {
        if (const auto edge = edges_.find({id, slot}); --edge->second == 0) {
            edges_.erase(edge);
        }
    }
    return !lost.empty() || !gained.empty();
}

SentWorld::News& SentWorld::news_for(Slot slot) {
    Record& record = records_[slot];
    if (news_of(slot) == nullptr) {
        has_news_[slot / 64] |= std::uint64_t{1} << (slot % 64);
        record.news = static_cast<std::uint32_t>(news_.size());
        news_.push_back({.slot = slot, .former_owner = record.owner});
    }
    return news_[record.news];
}

void SentWorld::set_parent(Slot child, Slot parent) {
    if (std::exchange(records_[child].parent, parent) != parent) {
        reseated_.push_back(child);
    }
}

void SentWorld::set_owner(Slot slot, ClientId owner) {
    if (records_[slot].owner != owner && !is_new(slot)) {
        News& news = news_for(slot);
        news.has_new_owner = news.is_urgent = true;
    }
    records_[slot].owner = owner;
}

void SentWorld::finish(std::span<const Id> unpaced) {
    const std::set<Id> at_once{unpaced.begin(), unpaced.end()};
    std::erase_if(paced_, [&](const auto& entry) {
        const auto slot = static_cast<Slot>(entry.first >> 32);
        const auto index = static_cast<TypeIndex>(entry.first);
        const RowList::Row before = records_[slot].rows.find(index).value_or(RowList::Row{});
        const bool is_due = at_once.contains(ids_[slot]) || tick_ - before.tick >= types_[index].every;
        if (is_due) {
            publish(slot, index, before.bytes, entry.second);
        }
        return is_due;
    });
    out_.reset();
}

Slot SentWorld::above(Slot slot) const {
    std::vector<Id> roots;
    if (!has_parent(slot)) {
        rows_of(slot).for_each([&](const RowList::Row& row) {
            if (types_[row.type].is_link) {
                add_targets(types_[row.type].wire, row.bytes, roots);
            }
        });
    }
    return roots.empty() ? records_[slot].parent : slot_of(roots.front());
}

} // namespace keepsake::detail
