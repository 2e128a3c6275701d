#include "fuzz/mutation.hpp"

#include "fuzz/targets.hpp"

#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <string_view>
#include <vector>

// The offsets and sizes are those of docs/packed-format.md and docs/delta-formats.md.
namespace keepsake::test::fuzz {
namespace {

constexpr std::string_view magic = "\x89KEEP\r\n\x1a";
constexpr std::size_t kind_at = 10;
constexpr std::size_t block_size_at = 12;
constexpr std::size_t block_at = 16;
constexpr std::uint16_t plain_data_kind = 2;
constexpr std::uint16_t replay_kind = 5;
constexpr std::size_t seal_checksum_at = 60;

namespace entry {
constexpr std::size_t id_width_at = 4;
constexpr std::size_t codec_at = 13;
constexpr std::size_t size_at = 14;
constexpr std::size_t stored_size_at = 22;
constexpr std::size_t checksum_at = 30;
constexpr std::size_t length = 38;
} // namespace entry

constexpr std::array<std::string_view, 16> odd_values{"null",
                                                      "true",
                                                      "0",
                                                      "1",
                                                      "-1",
                                                      "2",
                                                      "0.5",
                                                      "1e999",
                                                      "[]",
                                                      "{}",
                                                      R"("")",
                                                      "4294967295",
                                                      "1048575",
                                                      "18446744073709551614",
                                                      "[[0,1],[0,2]]",
                                                      R"({"__entityRef":{"id":1}})"};

template <class T>
T number_at(std::string_view bytes, std::size_t at) {
    T number{};
    std::memcpy(&number, &bytes[at], sizeof number);
    return number;
}

template <class T>
void put_number(std::string& bytes, std::size_t at, T number) {
    std::memcpy(&bytes[at], &number, sizeof number);
}

std::string varint(std::size_t number) {
    std::string bytes;
    for (; number >= 0x80; number >>= 7) {
        bytes += static_cast<char>(number | 0x80);
    }
    return bytes + static_cast<char>(number);
}

std::size_t take_varint(std::string_view bytes, std::size_t& at) {
    std::size_t number = 0;
    for (unsigned shift = 0; at < bytes.size() && shift < 28; shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes[at++]);
        number |= std::size_t{byte & 0x7fU} << shift;
        if (byte < 0x80) {
            break;
        }
    }
    return number;
}

/// Roughly: it takes no notice of brackets in strings.
std::size_t end_of_json_value(std::string_view text, std::size_t at) {
    for (int depth = 0; at < text.size(); ++at) {
        depth += text[at] == '[' || text[at] == '{' ? 1 : text[at] == ']' || text[at] == '}' ? -1 : 0;
        if (depth < 0 || (depth == 0 && text[at] == ',')) {
            break;
        }
    }
    return at;
}

class Mutator {
public:
    Mutator(std::uint32_t seed, const BlindEdit& edit) : random_{seed}, edit_{edit} {}

    void mutate(std::string& input) {
        if (below(32) == 0) {
            return edit_(input);
        }
        if (input.starts_with(magic)) {
            frame(input);
        } else if (input.starts_with("\x89SEAL") && input.size() >= seal_checksum_at + 8 && below(2) == 0) {
            edit_part(input, 0, seal_checksum_at, [&](std::string& preamble) {
                edit_(preamble);
                preamble.resize(seal_checksum_at);
            });
            put_number(input, seal_checksum_at, XXH3_64bits(input.data(), seal_checksum_at));
        } else if (input.starts_with(R"({"type":")") && input.find('\n') != std::string::npos) {
            messages(input);
        } else if (input.starts_with('{') && below(3) != 0) {
            json(input);
        } else {
            edit_(input);
        }
    }

private:
    std::size_t below(std::size_t count) { return random_() % count; }

    template <class Edit>
    static std::size_t edit_part(std::string& whole, std::size_t at, std::size_t size, const Edit& edit) {
        std::string part = whole.substr(std::min(at, whole.size()), size);
        edit(part);
        whole.replace(std::min(at, whole.size()), size, part);
        return part.size();
    }

    void messages(std::string& talk) {
        const std::size_t before = talk.rfind(message_break, below(talk.size()));
        const std::size_t start = before != std::string::npos ? before + message_break.size() : 0;
        edit_part(talk, start, talk.find(message_break, start) - start, [&](std::string& message) {
            const std::size_t line = message.find('\n');
            if (below(16) == 0) {
                message += std::string{message_break} + message;
            } else if (line == std::string::npos || below(8) == 0) {
                edit_part(message, 0, line, [&](std::string& header) { mutate(header); });
            } else {
                edit_part(message, line + 1, std::string::npos, [&](std::string& body) { mutate(body); });
            }
        });
    }

    /// Replaces a value, or repeats or drops an element or member.
    void json(std::string& text) {
        const auto after = [&](const char* marks) {
            const std::size_t at = std::min(text.find_first_of(marks, below(text.size())), text.size() - 1) + 1;
            return std::pair{at, end_of_json_value(text, at) - at};
        };
        const auto [at, size] = after(":[");
        const auto [item_at, item_size] = after(",{[");
        switch (below(6)) {
        case 0:
            text.replace(at, size, odd_values[below(odd_values.size())]);
            break;
        case 1:
            text.insert(after("{[").first, text.substr(item_at, item_size) + ",");
            break;
        case 2:
            text.insert(item_at, text.substr(item_at, item_size) + ",");
            break;
        case 3:
            text.erase(item_at, item_size + (text[item_at + item_size] == ',' ? 1 : 0));
            break;
        case 4:
            edit_part(text, at, size, edit_);
            break;
        default:
            const auto [other_at, other_size] = after(":");
            text.replace(at, size, text.substr(other_at, other_size));
        }
    }

    void frame(std::string& file) {
        if (file.size() < block_at + 8 || number_at<std::uint32_t>(file, block_size_at) > file.size() - block_at - 8) {
            return edit_(file);
        }
        std::string start = file.substr(0, block_at);
        std::string block = file.substr(block_at, number_at<std::uint32_t>(file, block_size_at));
        std::string rest = file.substr(block_at + block.size() + 8);
        if (const auto kind = number_at<std::uint16_t>(file, kind_at); kind <= plain_data_kind) {
            sections(block, rest);
        } else if (kind == replay_kind && below(16) != 0) {
            ticks(block);
        } else if (std::size_t at = 1; block.starts_with('\1') && below(4) != 0) {
            take_varint(block, at);
            std::string stored = block.substr(at);
            block = '\1' + varint(compressed(stored));
            block += stored;
        } else {
            edit_(block);
        }
        put_number(start, block_size_at, static_cast<std::uint32_t>(block.size()));
        file = start + block + std::string(8, '\0') + rest;
        put_number(file, block_at + block.size(), XXH3_64bits(file.data(), block_at + block.size()));
    }

    /// The entries end the header. They are found from there, for as long as their sizes fit the sections.
    void sections(std::string& header, std::string& all) {
        std::vector<std::pair<std::size_t, std::size_t>> found;
        std::size_t at = header.size();
        for (std::size_t end = all.size(); end != 0 && at >= entry::length;) {
            const auto stored_size = number_at<std::uint64_t>(header, at - entry::length + entry::stored_size_at);
            if (stored_size > end || header[at - entry::length + entry::id_width_at] % 4 != 0) {
                break;
            }
            found.emplace_back(at -= entry::length, end -= stored_size);
        }
        if (found.empty() || below(3) == 0) {
            edit_part(header, 0, at, edit_);
            return;
        }
        const auto [place, offset] = found[below(found.size())];
        if (below(6) == 0) {
            header[place + below(entry::stored_size_at)] ^= static_cast<char>(1U << below(8) / 2);
            return;
        }
        std::string stored = all.substr(offset, number_at<std::uint64_t>(header, place + entry::stored_size_at));
        const std::size_t former_size = stored.size();
        const std::uint64_t size =
            header[place + entry::codec_at] != 0 ? compressed(stored) : edit_part(stored, 0, former_size, edit_);
        put_number(header, place + entry::size_at, size);
        put_number<std::uint64_t>(header, place + entry::stored_size_at, stored.size());
        put_number(header, place + entry::checksum_at, XXH3_64bits(stored.data(), stored.size()));
        all.replace(offset, former_size, stored);
    }

    /// Edits the content of a zstd frame, and returns its new size.
    std::size_t compressed(std::string& stored) {
        std::string content(std::size_t{1} << 14, '\0');
        const std::size_t size = ZSTD_decompress(content.data(), content.size(), stored.data(), stored.size());
        content.resize(ZSTD_isError(size) == 0 ? size : 0);
        edit_(content);
        stored.resize(ZSTD_compressBound(content.size()));
        stored.resize(ZSTD_compress(stored.data(), stored.size(), content.data(), content.size(), 1));
        return content.size();
    }

    /// Edits the `string` at this place.
    template <class Edit>
    static void counted(std::string& bytes, std::size_t at, const Edit& edit) {
        std::size_t start = at;
        const std::size_t size = take_varint(bytes, start);
        bytes.replace(at, start - at, varint(edit_part(bytes, start, size, edit)));
    }

    void ticks(std::string& block) {
        std::vector<std::size_t> found;
        for (std::size_t at = 1; take_varint(block, at), ++at < block.size();) {
            found.push_back(at);
            const std::size_t size = take_varint(block, at);
            at += size;
        }
        if (found.empty()) {
            return edit_(block);
        }
        // Steps have a reader of their own, so they get more of the edits than the first keyframe.
        counted(block, found[std::max(below(found.size()), below(found.size()))], [&](std::string& tick) {
            std::size_t at = 0;
            if (tick.starts_with(magic)) {
                mutate(tick);
            } else if (const std::size_t index_size = take_varint(tick, at); below(2) == 0) {
                edit_part(tick, at + index_size, std::string::npos, [&](std::string& file) { mutate(file); });
            } else {
                counted(tick, 0, edit_);
            }
        });
    }

    std::minstd_rand random_;
    const BlindEdit& edit_;
};

} // namespace

void mutate(std::string& input, std::uint32_t seed, const BlindEdit& edit) {
    Mutator{seed, edit}.mutate(input);
}

} // namespace keepsake::test::fuzz
