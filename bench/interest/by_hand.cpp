#include "by_hand.hpp"

#include <utility>

namespace bench::by_hand {
namespace {

using namespace plain;

constexpr auto cells = static_cast<std::uint32_t>(side / cell_size);
constexpr std::array widths{18, 18, 14, 10};

enum Operation : std::uint8_t { end, update, enter, leave };

class BitWriter {
public:
    explicit BitWriter(Message& bytes) : bytes_{bytes} { bytes.clear(); }

    void put(std::uint32_t value, int width) {
        held_ |= std::uint64_t{value} << count_;
        for (count_ += width; count_ >= 8; count_ -= 8, held_ >>= 8) {
            bytes_.push_back(static_cast<std::uint8_t>(held_));
        }
    }
    /// In 5, 10 or 22 bits.
    void put_small(std::uint32_t value) {
        value < 16 ? put(value << 1, 5) : value < 256 ? put(value << 2 | 1, 10) : put(value << 2 | 3, 22);
    }
    void put_signed(int value) {
        put_small(static_cast<std::uint32_t>(value) << 1 ^ static_cast<std::uint32_t>(value >> 31));
    }
    void finish() { put(0, (8 - count_) % 8); }

private:
    Message& bytes_;
    std::uint64_t held_ = 0;
    int count_ = 0;
};

class BitReader {
public:
    explicit BitReader(const Message& bytes) : at_{bytes.data()} {}

    std::uint32_t get(int width) {
        for (; count_ < width; count_ += 8) {
            held_ |= std::uint64_t{*at_++} << count_;
        }
        const auto value = static_cast<std::uint32_t>(held_ & ((std::uint64_t{1} << width) - 1));
        held_ >>= width;
        count_ -= width;
        return value;
    }
    std::uint32_t get_small() { return get(get(1) == 0 ? 4 : get(1) == 0 ? 8 : 20); }
    int get_signed() {
        const std::uint32_t value = get_small();
        return static_cast<int>(value >> 1) ^ -static_cast<int>(value & 1);
    }

private:
    const std::uint8_t* at_;
    std::uint64_t held_ = 0;
    int count_ = 0;
};

std::uint32_t axis(float place) {
    return static_cast<std::uint32_t>(std::clamp(static_cast<int>(place / cell_size), 0, int{cells} - 1));
}

std::uint32_t cell_of(const Transform& place) {
    return axis(place.y) * cells + axis(place.x);
}

} // namespace

Quantised quantise(const Transform& place) {
    return {static_cast<int>(place.x * steps_per_metre), static_cast<int>(place.y * steps_per_metre),
            static_cast<int>(place.z * steps_per_metre), static_cast<int>(place.yaw * (steps_per_turn / turn)) & 1023};
}

Server::Server(entt::registry& registry)
    : registry_{registry}, grid_(std::size_t{cells} * cells), records_(registry.storage<Transform>().size()) {
    for (const auto [entity, place] : registry.view<Transform>().each()) {
        const auto id = static_cast<std::uint32_t>(entt::to_entity(entity));
        records_[id].now = quantise(place);
        insert(id, place);
    }
}

void Server::insert(std::uint32_t id, const Transform& place) {
    Record& record = records_[id];
    record.cell = cell_of(place);
    record.slot = static_cast<std::uint32_t>(grid_[record.cell].size());
    grid_[record.cell].push_back({place.x, place.y, id});
}

void Server::take(std::span<const entt::entity> moved) {
    ++tick_;
    const auto& places = registry_.storage<Transform>();
    for (const entt::entity entity : moved) {
        const Transform& place = places.get(entity);
        const auto id = static_cast<std::uint32_t>(entt::to_entity(entity));
        Record& record = records_[id];
        record.before = std::exchange(record.now, quantise(place));
        record.changed = tick_;
        std::vector<Item>& cell = grid_[record.cell];
        if (cell_of(place) == record.cell) {
            cell[record.slot] = {place.x, place.y, id};
            continue;
        }
        records_[cell.back().id].slot = record.slot;
        cell[record.slot] = cell.back();
        cell.pop_back();
        insert(id, place);
    }
}

void Server::look_around(const Client& client) {
    const Item eye = grid_[records_[client.avatar].cell][records_[client.avatar].slot];
    seen_.clear();
    for (std::uint32_t row = axis(eye.y - radius); row <= axis(eye.y + radius); ++row) {
        for (std::uint32_t column = axis(eye.x - radius); column <= axis(eye.x + radius); ++column) {
            for (const Item& item : grid_[row * cells + column]) {
                if ((item.x - eye.x) * (item.x - eye.x) + (item.y - eye.y) * (item.y - eye.y) < radius * radius) {
                    seen_.push_back(item.id);
                }
            }
        }
    }
    for (const std::uint32_t id : seen_) {
        records_[id].mark = 1;
    }
}

void Server::write(Client& client, Message& message) {
    look_around(client);
    BitWriter out{message};
    out.put(tick_ & 0xffff, 16);
    std::size_t kept = 0;
    std::uint32_t last = 0;
    for (std::uint32_t i = 0; i < client.known.size(); ++i) {
        Record& record = records_[client.known[i]];
        if (std::exchange(record.mark, 0) == 0) {
            out.put(leave, 2);
            out.put_small(i - std::exchange(last, i));
            continue;
        }
        client.known[kept++] = client.known[i];
        if (record.changed != tick_ || record.now == record.before) {
            continue;
        }
        out.put(update, 2);
        out.put_small(i - std::exchange(last, i));
        for (std::size_t field = 0; field < widths.size(); ++field) {
            const int difference = record.now[field] - record.before[field];
            out.put(difference != 0 ? 1 : 0, 1);
            difference != 0 ? out.put_signed(difference) : void();
        }
    }
    client.known.resize(kept);
    for (const std::uint32_t id : seen_) {
        if (std::exchange(records_[id].mark, 0) == 0) {
            continue;
        }
        client.known.push_back(id);
        out.put(enter, 2);
        out.put(id, 20);
        for (std::size_t field = 0; field < widths.size(); ++field) {
            out.put(static_cast<std::uint32_t>(records_[id].now[field]), widths[field]);
        }
        const auto [health, kind] = registry_.get<Health, Kind>(entt::entity{id});
        out.put(static_cast<std::uint32_t>(health.hp), 10);
        out.put(static_cast<std::uint32_t>(health.max), 10);
        out.put(kind.model, 16);
    }
    out.put(end, 2);
    out.finish();
}

void Replica::read(const Message& message) {
    BitReader in{message};
    in.get(16);
    std::size_t at = 0;
    for (std::uint32_t operation = in.get(2); operation != end; operation = in.get(2)) {
        if (operation == enter) {
            Ghost& ghost = ghosts.emplace_back(Ghost{in.get(20)});
            for (std::size_t field = 0; field < widths.size(); ++field) {
                ghost.place[field] = static_cast<int>(in.get(widths[field]));
            }
            in.get(20);
            in.get(16);
        } else if (at += in.get_small(); operation == leave) {
            ghosts[at].is_gone = true;
        } else {
            for (int& value : ghosts[at].place) {
                value += in.get(1) != 0 ? in.get_signed() : 0;
            }
        }
    }
    std::erase_if(ghosts, [](const Ghost& ghost) { return ghost.is_gone; });
}

} // namespace bench::by_hand
