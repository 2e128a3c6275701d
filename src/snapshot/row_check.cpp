#include "snapshot/row_check.hpp"

#include "base/processor.hpp"
#include "base/text.hpp"
#include "layout/archive_codec.hpp"
#include "layout/value_codec.hpp"
#include "layout/value_keys.hpp"
#include "snapshot/row_editor.hpp"

namespace keepsake::detail {
namespace {

std::uint64_t cost_of(const Field& field) noexcept {
    return field.key.size() + sizeof(Value);
}

class RowChecker {
public:
    /// Without `expansion` the rows are trusted, and only passed over.
    RowChecker(ByteView rows, Expansion* expansion) : in_{rows}, expansion_{expansion} {}

    [[nodiscard]] const ByteReader& reader() const noexcept { return in_; }

    void expect_end() {
        if (in_.left() != 0) {
            in_.fail();
        }
    }

    /// Once `stored` bytes are read. `where` ends the message.
    Result<void> verdict(std::size_t stored, const Limits& limits, std::string_view where = {}) {
        if (too_deep_) {
            return nested_too_deep(limits);
        }
        if (!keys_) {
            return Error{keys_.error().code, concat(keys_.error().message, where)};
        }
        if (!in_.ok()) {
            return Error{ErrorCode::malformed, concat("the rows do not match their layout", where)};
        }
        expansion_->add(expanded_, stored);
        return expansion_->check(limits);
    }

    void check_many(const Layout& layout, std::size_t count, std::size_t levels) {
        if (layout.fixed_size == 0) {
            for (; count != 0 && in_.ok(); --count) {
                check_varying(layout, levels);
            }
            return;
        }
        if (count != 0 && layout.fixed_depth > levels) {
            fail_too_deep();
        }
        // Neither factor is beyond 2^32 once the count has been held against what is left.
        if (count > in_.left() || count > UINT32_MAX) {
            in_.fail();
        }
        const ByteView values = in_.bytes(std::uint64_t{count} * layout.fixed_size);
        if ((layout.content & has_bools) != 0 && !values.empty()) {
            check_bools(layout, values);
        }
        if (!layout.fields.empty() && expansion_ != nullptr && !values.empty()) {
            expanded_ += count * Expansion::of(layout);
        }
    }

private:
    void fail_too_deep() {
        too_deep_ = true;
        in_.fail();
    }

    /// Any other byte in a bool is undefined behaviour once it is copied into one.
    void check_bools(const Layout& layout, ByteView values) {
        std::byte seen{0};
        for_each_site(layout, has_bools, [&](const Site& site) {
            for (std::size_t at = site.offset; at < values.size(); at += layout.fixed_size) {
                seen |= values[at];
            }
        });
        if (seen > std::byte{1}) {
            in_.fail();
        }
    }

    void check_value(std::size_t levels) {
        const std::byte* start = in_.position();
        const SkippedValue value = skip_value(in_, levels);
        too_deep_ = too_deep_ || value.too_deep;
        // It takes a container and two keys.
        if (value.count >= 3 && expansion_ != nullptr && in_.ok()) {
            keys_ = check_distinct_keys(in_.since(start));
        }
        if (!keys_) {
            in_.fail();
        }
    }

    void check_varying(const Layout& layout, std::size_t levels) {
        if (layout.nests() && levels-- == 0) {
            fail_too_deep();
            return;
        }
        switch (layout.kind) {
        case Kind::value:
            check_value(levels);
            return;
        case Kind::archive:
            skip_archive(layout, in_);
            return;
        case Kind::structure:
        case Kind::tuple:
            for (const Field& field : layout.fields) {
                expanded_ += cost_of(field);
                if (field.layout->kind == Kind::string) {
                    in_.string();
                } else {
                    check_many(*field.layout, in_.ok() ? 1 : 0, levels);
                }
            }
            return;
        case Kind::array:
            expanded_ += sizeof(Value);
            check_many(layout.element(), layout.length, levels);
            return;
        case Kind::list:
        case Kind::set:
            check_many(layout.element(), in_.count(), levels);
            return;
        case Kind::map:
            for (std::size_t left = in_.count(); left != 0 && in_.ok(); --left) {
                check_many(layout.element(), 1, levels);
                check_many(layout.mapped(), 1, levels);
            }
            return;
        case Kind::optional:
            if (const auto filled = in_.get<std::uint8_t>(); filled <= 1) {
                check_many(layout.element(), filled, levels);
                return;
            }
            break;
        case Kind::variant:
            if (const std::uint64_t index = in_.varint(); index < layout.fields.size()) {
                check_many(*layout.fields[static_cast<std::size_t>(index)].layout, 1, levels);
                return;
            }
            break;
        default:
            in_.string();
            return;
        }
        in_.fail();
    }

    ByteReader in_;
    Expansion* expansion_;
    std::uint64_t expanded_ = 0;
    bool too_deep_ = false;
    Result<void> keys_;
};

} // namespace

std::uint64_t Expansion::of(const Layout& fixed) noexcept {
    std::uint64_t total = 0;
    for (const Field& field : fixed.fields) {
        total += cost_of(field) + (field.layout->fields.empty() ? 0 : of(*field.layout));
    }
    return fixed.kind == Kind::array ? total * fixed.length : total;
}

void Expansion::add(std::uint64_t expanded, std::uint64_t stored) noexcept {
    excess_ += static_cast<double>(expanded) - static_cast<double>(stored) * free_per_byte;
}

Result<void> Expansion::check(const Limits& limits) const {
    if (excess_ <= static_cast<double>(limits.max_decompressed_bytes)) {
        return {};
    }
    return Error{ErrorCode::limit_exceeded,
                 concat("the names and nesting that its rows repeat come to more than the limit of ",
                        limits.max_decompressed_bytes, " bytes (max_decompressed_bytes)")};
}

void skip_part(const Layout& layout, ByteReader& in) {
    RowChecker checker{{in.position(), in.left()}, nullptr};
    checker.check_many(layout, 1, SIZE_MAX);
    in = in.ok() ? checker.reader() : in;
}

Result<void> check_part(const Layout& layout, ByteReader& in, const Limits& limits, Expansion& expansion) {
    RowChecker checker{{in.position(), in.left()}, &expansion};
    checker.check_many(layout, 1, limits.max_nesting);
    Result<void> verdict = checker.verdict(in.left() - checker.reader().left(), limits);
    if (verdict && in.ok()) {
        in = checker.reader();
    } else {
        in.fail();
    }
    return verdict;
}

Result<void> check_rows(Table& table, const Limits& limits, Expansion& expansion) {
    const Layout& layout = *table.type->layout;
    const ByteView rows = table.rows();
    RowChecker checker{rows, &expansion};
    std::string where;
    if (layout.fixed_size != 0) {
        checker.check_many(layout, layout.is_tag() ? 0 : table.size(), limits.max_nesting);
    } else {
        table.ends.resize(table.size());
        for (std::size_t row = 0; row < table.size() && where.empty(); ++row) {
            prefetch(checker.reader().position(), 1024);
            prefetch(checker.reader().position(), 1088);
            checker.check_many(layout, 1, limits.max_nesting);
            table.ends[row] = rows.size() - checker.reader().left();
            if (!checker.reader().ok()) {
                where = concat(", from row ", row, " on");
            }
        }
    }
    checker.expect_end();
    return checker.verdict(rows.size(), limits, where);
}

} // namespace keepsake::detail
