#pragma once

#include "plain.hpp"

#include <array>
#include <span>

/// Replication as a game would write it for a transport that is reliable and in order: a grid, a list of what has
/// moved, and quantised bits that are relative to the tick before.
namespace bench::by_hand {

using Quantised = std::array<int, 4>;
using Message = std::vector<std::uint8_t>;

[[nodiscard]] Quantised quantise(const plain::Transform& place);

class Server {
public:
    struct Client {
        std::uint32_t avatar = 0;
        /// Updates name entities by their place in it.
        std::vector<std::uint32_t> known = {};
    };

    explicit Server(entt::registry& registry);

    void take(std::span<const entt::entity> moved);
    void write(Client& client, Message& message);

private:
    struct Item {
        float x = 0;
        float y = 0;
        std::uint32_t id = 0;
    };
    struct Record {
        Quantised now{};
        Quantised before{};
        std::uint32_t changed = 0;
        std::uint32_t cell = 0;
        std::uint32_t slot = 0;
        std::uint32_t mark = 0;
    };

    void insert(std::uint32_t id, const plain::Transform& place);
    void look_around(const Client& client);

    entt::registry& registry_;
    std::vector<std::vector<Item>> grid_;
    std::vector<Record> records_;
    std::uint32_t tick_ = 0;
    std::vector<std::uint32_t> seen_;
};

struct Replica {
    struct Ghost {
        std::uint32_t id = 0;
        Quantised place{};
        bool is_gone = false;
    };

    void read(const Message& message);

    std::vector<Ghost> ghosts;
};

} // namespace bench::by_hand
