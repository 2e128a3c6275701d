#pragma once

#include "base/date_tools.hpp"
#include "base/processor.hpp"
#include "format/document/assembly.hpp"
#include "format/document/keys.hpp"
#include "format/document/row_parser.hpp"
#include "format/document/value_transcoder.hpp"
#include "layout/value_codec.hpp"

namespace keepsake::detail {

/// Walks the structure of a scene document and hands what it finds to an Assembly.
template <class Reader>
class DocumentParser {
public:
    DocumentParser(ByteView input, const ReadRequest& request, Decoded& result, Problems& problems)
        : input_{input}, expected_{request.expected}, in_{input}, problems_{problems},
          assembly_{request, result, problems} {}

    void parse() {
        in_.mend_text();
        const bool has_entities = parse_top();
        if (!problems_.stopped()) {
            in_.finish();
        }
        values_.report_syntax_error({current_entity_});
        in_.warn_of_mended_text(problems_);
        // Whatever else is wrong with a document that is no scene is beside the point.
        if (const std::optional<Value> keys = has_entities ? std::nullopt : top_level_keys();
            keys && !keys->contains("entities")) {
            problems_.replace_all(wrong_document(expected_, *keys));
            assembly_.world().is_plain_data = kind_of_document(*keys) == FileKind::plain_data;
        }
        assembly_.finish(!in_.error());
    }

private:
    /// An object of the document's own.
    struct Frame {
        KeyState keys;
        Id entity = no_id;
        /// Made only when needed, since most objects have no unknown keys.
        std::unique_ptr<Value> unknown = {};
    };

    struct OpenEntity {
        Frame frame;
        std::optional<Cursor> children = {};
        std::unique_ptr<Value> unknown_in_components = {};
    };

    [[nodiscard]] bool going() const noexcept { return !problems_.stopped() && !in_.error(); }

    std::size_t here() {
        in_.peek();
        return in_.offset();
    }

    [[nodiscard]] ByteView since(std::size_t start) const { return {input_.data() + start, in_.offset() - start}; }

    /// Passes over the precedent's text, if the object is at the same point and goes on with it.
    bool follow(const KeysPrecedent& precedent, KeyState& keys) {
        if (precedent.text.empty() || keys.seen != precedent.before.seen ||
            keys.cursor.count != precedent.before.cursor.count || !in_.take_again(precedent.text)) {
            return false;
        }
        keys = precedent.after;
        return true;
    }

    /// Whether what was just parsed may be a precedent: following one reports no error and keeps no unknown key.
    [[nodiscard]] bool is_sound(const Frame& frame, std::size_t errors_before) const noexcept {
        return !frame.unknown && !in_.error() && problems_.error_count() == errors_before;
    }

    KEEPSAKE_NOINLINE void skip(Id entity) {
        const std::size_t start = here();
        if (!skip_next(in_, document_levels(problems_.limits().max_nesting))) {
            problems_.stop(nested_too_deep(problems_.limits()), {start, entity});
        }
    }

    /// Anything else that is there is passed over, and reported unless it is an allowed null.
    bool enter(Token wanted, Cursor& cursor, Id entity, std::string_view subject) {
        if (in_.peek() == wanted) [[likely]] {
            cursor = in_.enter();
            return true;
        }
        pass_over(wanted, entity, subject);
        return false;
    }

    KEEPSAKE_NOINLINE void pass_over(Token wanted, Id entity, std::string_view subject) {
        const std::size_t start = in_.offset();
        const Value found = values_.read({entity, subject});
        if (going() && !(found.is_null() && wanted == Token::array && entity != no_id)) {
            problems_.fail(mismatch(wanted == Token::array ? "an array" : "an object", found),
                           {start, entity, std::string{subject}});
        }
    }

    /// Goes to the value of the next known key, and gives the key's number. False at the end of the object.
    template <class Key>
    bool next_key(Frame& frame, std::span<const std::string_view> keys, Key& key) {
        while (!problems_.stopped() && in_.next(frame.keys.cursor)) {
            const std::size_t start = in_.offset();
            // Our own order, in which a key may be missing, as `guid` mostly is.
            std::size_t index = frame.keys.expected;
            const std::size_t tried = std::min(index + 2, keys.size());
            while (index < tried && !in_.take_key(keys[index])) {
                ++index;
            }
            std::string_view text;
            if (index < tried) [[likely]] {
                text = keys[index];
            } else if (in_.key(text)) {
                index = static_cast<std::size_t>(std::ranges::find(keys, text) - keys.begin());
            } else {
                if (!in_.error()) {
                    problems_.stop({ErrorCode::malformed, "expected a key that is text"}, {start, frame.entity});
                }
                return false;
            }
            if (index != keys.size() && (frame.keys.seen >> index & 1U) == 0) [[likely]] {
                frame.keys.seen |= 1U << index;
                frame.keys.expected = index + 1;
                key = static_cast<Key>(index);
                return true;
            }
            keep_unknown(frame, keys, std::string{text}, index != keys.size(), start);
        }
        return false;
    }

    void keep_unknown(Frame& frame, std::span<const std::string_view> keys, const std::string& key, bool is_repeat,
                      std::size_t start) {
        if (keys.data() == top_keys.data() && !is_repeat && is_delta_key(key)) {
            // Sooner than after all of it has been kept as an unknown key.
            if (const std::optional<Value> all = top_level_keys(); all && !all->contains("entities")) {
                problems_.stop(wrong_document(expected_, *all), {});
                return;
            }
        }
        if (!frame.unknown) {
            frame.unknown = std::make_unique<Value>();
        }
        if (is_repeat || frame.unknown->contains(key)) {
            problems_.fail({ErrorCode::duplicate, concat("duplicate key ", quote(key))}, {start, frame.entity});
            skip(frame.entity);
            return;
        }
        if (!is_utf8(key)) {
            problems_.fail({ErrorCode::malformed, concat("the key ", quote(key), " is not UTF-8")},
                           {start, frame.entity});
        }
        problems_.warn_once(concat(keys.front(), " key ", key),
                            {ErrorCode::unknown_field, concat("unknown key ", quote(key), " is kept for the next save",
                                                              suggestion(key, keys, std::identity{}))},
                            {start, frame.entity});
        // It is stored inside up to three objects, which count against the limit of nesting.
        Value value = values_.read({frame.entity, key});
        const std::size_t levels = problems_.limits().max_nesting;
        if (std::optional<Fault> fault =
                find_unloadable(value, levels - std::min<std::size_t>(levels, 3), problems_.limits())) {
            problems_.fail(std::move(fault->error), {start, frame.entity, key});
        }
        (*frame.unknown)[key] = std::move(value);
    }

    /// Nothing for a null, or for a value that does not fit, which it reports. A view lasts until the next read.
    template <class T>
    std::optional<T> read(Id entity, std::string_view key) {
        if (T value{}; in_.read(value)) [[likely]] {
            return value;
        }
        return read_as_value<T>(entity, key);
    }

    template <class T>
    KEEPSAKE_NOINLINE std::optional<T> read_as_value(Id entity, std::string_view key) {
        const std::size_t start = here();
        const Value value = values_.read({entity, key});
        if (value.is_null()) {
            return std::nullopt;
        }
        constexpr bool is_text = std::is_same_v<T, std::string_view>;
        auto converted = value.as<std::conditional_t<is_text, std::string, T>>();
        if (!converted.has_value()) {
            problems_.fail(converted.error(), {start, entity, std::string{key}});
            return std::nullopt;
        }
        if constexpr (is_text) {
            return text_ = std::move(*converted);
        } else {
            return *converted;
        }
    }

    Value read_object(std::string_view key) {
        const std::size_t start = here();
        Value value = values_.read({no_id, key, true});
        if (value.kind() != Value::Kind::object && !value.is_null()) {
            problems_.fail(mismatch("an object", value), {start, no_id, std::string{key}});
            return {};
        }
        return value;
    }

    /// As an object of nulls; nothing if the syntax is broken.
    [[nodiscard]] std::optional<Value> top_level_keys() const {
        Reader in{input_};
        in.mend_text();
        Value keys;
        bool ok = in.peek() == Token::object;
        std::string_view key;
        for (Cursor cursor = ok ? in.enter() : Cursor{}; ok && in.next(cursor);) {
            if (ok = in.key(key); ok) {
                keys[key] = nullptr;
                ok = skip_next(in, document_levels(problems_.limits().max_nesting));
            }
        }
        return ok && !in.error() ? std::optional{std::move(keys)} : std::nullopt;
    }

    /// Returns whether it came to the entities.
    bool parse_top() {
        SnapshotData& world = assembly_.world();
        Frame frame;
        if (!enter(Token::object, frame.keys.cursor, no_id, {})) {
            return false;
        }
        for (TopKey key{}; next_key(frame, top_keys, key);) {
            const std::string_view name = top_keys[static_cast<std::size_t>(key)];
            const std::size_t start = here();
            switch (key) {
            case TopKey::name:
                world.name = read<std::string_view>(no_id, name).value_or("");
                break;
            case TopKey::version:
                world.scene_version = read<std::uint32_t>(no_id, name).value_or(1);
                break;
            case TopKey::entities:
                parse_entities();
                break;
            case TopKey::component_types:
            case TopKey::resource_types:
                if (const Value entries = values_.read({no_id, name, true}); going() && !entries.is_null()) {
                    assembly_.set_registry(key == TopKey::resource_types ? Role::resource : Role::component, entries,
                                           {start, no_id, std::string{name}});
                }
                break;
            case TopKey::scene_data:
                world.data_origin = start;
                world.data = read_object(name);
                break;
            case TopKey::timestamp:
                parse_timestamp(start);
                break;
            case TopKey::metadata:
                world.metadata = read_object(name);
                break;
            }
        }
        world.unknown_keys = frame.unknown ? std::move(*frame.unknown) : Value{};
        return (frame.keys.seen >> static_cast<unsigned>(TopKey::entities) & 1U) != 0;
    }

    void parse_timestamp(std::size_t start) {
        const Result<std::optional<Date>> time = timestamp_of(values_.read({no_id, "timestamp"}));
        if (time) {
            assembly_.world().time = *time;
        } else {
            problems_.fail(time.error(), {start, no_id, "timestamp"});
        }
    }

    /// Without recursion, so that the depth of a hierarchy costs no stack.
    KEEPSAKE_FLATTEN void parse_entities() {
        Cursor roots;
        if (!enter(Token::array, roots, no_id, "entities")) {
            return;
        }
        std::vector<OpenEntity> open;
        while (going()) {
            if (!open.empty() && !open.back().children) {
                if (!parse_entity_keys(open.back())) {
                    close_entity(open.back());
                    open.pop_back();
                }
            } else if (in_.next(open.empty() ? roots : *open.back().children)) {
                open_entity(open);
            } else if (open.empty()) {
                break;
            } else {
                open.back().children.reset();
            }
        }
        current_entity_ = open.empty() ? no_id : open.back().frame.entity;
    }

    void open_entity(std::vector<OpenEntity>& open) {
        const Id parent = open.empty() ? no_id : open.back().frame.entity;
        const std::size_t start = here();
        if (open.size() >= problems_.limits().max_hierarchy_depth) {
            problems_.stop(hierarchy_too_deep(problems_.limits()), {start, parent});
        } else if (Cursor cursor; enter(Token::object, cursor, parent, open.empty() ? "entities" : "children")) {
            open.push_back({{{cursor}, assembly_.add_entity(parent, start)}});
        }
    }

    void close_entity(OpenEntity& entity) {
        if (in_.error()) [[unlikely]] {
            values_.report_syntax_error({entity.frame.entity});
        }
        if (entity.frame.unknown || entity.unknown_in_components) [[unlikely]] {
            store_unknown_keys(entity);
        }
    }

    KEEPSAKE_NOINLINE void store_unknown_keys(OpenEntity& entity) {
        Value keys;
        if (entity.frame.unknown) {
            keys["entity"] = std::move(*entity.frame.unknown);
        }
        if (entity.unknown_in_components) {
            keys["components"] = std::move(*entity.unknown_in_components);
        }
        encode_value(keys, assembly_.property(Property::unknown_keys).out());
        assembly_.property(Property::unknown_keys).end_row(entity.frame.entity);
    }

    /// True if it stopped at the children, false at the end of the entity.
    bool parse_entity_keys(OpenEntity& open) {
        Frame& frame = open.frame;
        while (!problems_.stopped()) {
            const std::size_t start = in_.offset();
            const std::size_t errors = problems_.error_count();
            const KeyState before = frame.keys;
            KeysPrecedent& precedent = defaults_[before.expected];
            const bool followed = follow(precedent, frame.keys);
            if (followed && precedent.closes) {
                return false;
            }
            if (!followed || !parse_member(open, static_cast<EntityKey>(precedent.after.expected - 1))) [[unlikely]] {
                const KeysPrecedent next = parse_defaults(open, start, before);
                if (is_sound(frame, errors) && !problems_.stopped()) {
                    precedent = next;
                }
                if (next.closes) {
                    return false;
                }
            }
            if (open.children) {
                return true;
            }
        }
        return false;
    }

    /// Key by key, through the next member that is not at its default, or to the end of the entity.
    KEEPSAKE_NOINLINE KeysPrecedent parse_defaults(OpenEntity& open, std::size_t start, const KeyState& before) {
        for (EntityKey key{}; next_key(open.frame, entity_keys, key);) {
            if (const ByteView text = since(start); parse_member(open, key)) {
                return {text, before, open.frame.keys};
            }
        }
        return {since(start), before, open.frame.keys, true};
    }

    /// False if it is at its default, so that nothing was stored. Children are only entered.
    bool parse_member(OpenEntity& open, EntityKey key) {
        if (key != EntityKey::components && key != EntityKey::children) {
            return parse_property(open.frame.entity, key);
        }
        Cursor cursor;
        if (!enter(Token::array, cursor, open.frame.entity, entity_keys[static_cast<std::size_t>(key)])) {
            return false;
        }
        const std::size_t first = in_.offset();
        if (Cursor ahead = cursor; !in_.next(ahead)) {
            return false;
        }
        in_.seek(first);
        if (key == EntityKey::children) {
            open.children = cursor;
            return true;
        }
        while (going() && in_.next(cursor)) {
            parse_component(open);
        }
        return true;
    }

    template <class T>
    bool parse_number_property(Id entity, Property property, std::string_view name) {
        const T number = read<T>(entity, name).value_or(0);
        if (number != 0) {
            assembly_.property(property).out().put(number);
            assembly_.property(property).end_row(entity);
        }
        return number != 0;
    }

    /// False if it has its default, so that nothing was stored.
    bool parse_property(Id entity, EntityKey key) {
        const std::string_view name = entity_keys[static_cast<std::size_t>(key)];
        const std::size_t start = here();
        switch (key) {
        case EntityKey::id:
        case EntityKey::parent_id:
            if (const std::optional<std::uint64_t> id = read<std::uint64_t>(entity, name); id == bits_of(no_id)) {
                problems_.fail({ErrorCode::out_of_range, concat("the id ", *id, " is reserved for no entity")},
                               {start});
            } else if (id && key == EntityKey::id) {
                assembly_.set_id(entity, Id{*id}, start);
            } else if (id) {
                assembly_.claim_parent(entity, Id{*id}, start);
            }
            return true;
        case EntityKey::guid:
            if (const std::string_view text = read<std::string_view>(entity, name).value_or(""); !text.empty()) {
                assembly_.set_guid(entity, text, start);
                return true;
            }
            return false;
        case EntityKey::name:
            if (const std::string_view text = read<std::string_view>(entity, name).value_or(""); !text.empty()) {
                assembly_.property(Property::name).out().put_string(text);
                assembly_.property(Property::name).end_row(entity);
                return true;
            }
            return false;
        case EntityKey::tag:
            return parse_number_property<std::int64_t>(entity, Property::tag, name);
        case EntityKey::update_order:
            return parse_number_property<std::int32_t>(entity, Property::update_order, name);
        default:
            if (!read<bool>(entity, name).value_or(true)) {
                assembly_.property(key == EntityKey::active ? Property::inactive : Property::disabled).end_row(entity);
                return true;
            }
            return false;
        }
    }

    /// Goes to the data of a component that starts as one did that once followed the last component's type.
    Assembly::Pile* follow_head() {
        for (Assembly::Pile* pile : *followers_) {
            if (pile != nullptr && in_.take_again(pile->head.text)) {
                return pile;
            }
        }
        return nullptr;
    }

    void note_head(Assembly::Pile& pile, const KeysPrecedent& head) {
        pile.head = head;
        if (std::ranges::find(*followers_, &pile) == followers_->end()) {
            std::shift_right(followers_->begin(), followers_->end(), 1);
            followers_->front() = &pile;
        }
    }

    void parse_component(OpenEntity& open) {
        const std::size_t start = here();
        Assembly::Pile* pile = follow_head();
        if (pile == nullptr) [[unlikely]] {
            if (Cursor cursor; enter(Token::object, cursor, open.frame.entity, "components")) {
                parse_component_keys(open, {cursor}, start, nullptr);
            }
            return;
        }
        parse_data(*pile, open.frame.entity);
        const std::size_t data_end = in_.offset();
        if (Cursor cursor = pile->head.after.cursor; going() && !in_.next(cursor) && pile->stored_size != 0)
            [[likely]] {
            count_component(*pile, start);
        } else {
            in_.seek(data_end);
            parse_component_keys(open, pile->head.after, start, pile);
        }
    }

    void count_component(Assembly::Pile& pile, std::size_t start) {
        followers_ = &pile.followers;
        pile.stored_size += in_.offset() - start;
    }

    /// The rest of a component, key by key. `pile` is null unless its data has been parsed.
    KEEPSAKE_NOINLINE void parse_component_keys(OpenEntity& open, KeyState keys, std::size_t start,
                                                Assembly::Pile* pile) {
        const std::size_t errors = problems_.error_count();
        Frame frame{keys, open.frame.entity};
        constexpr unsigned all_keys = (1U << component_keys.size()) - 1;
        std::optional<std::uint32_t> version;
        std::size_t data_at = nowhere;
        type_.clear();
        for (ComponentKey key{}; next_key(frame, component_keys, key);) {
            if (key == ComponentKey::type) {
                type_ = read<std::string_view>(frame.entity, "type").value_or("");
            } else if (key == ComponentKey::version) {
                version = read<std::uint32_t>(frame.entity, "version");
            } else if (frame.keys.seen == all_keys && !type_.empty()) {
                pile = &assembly_.pile(type_, version);
                if (is_sound(frame, errors)) {
                    note_head(*pile, {since(start), {}, frame.keys});
                }
                parse_data(*pile, frame.entity);
            } else {
                data_at = here(); // What it is data of is still to come.
                skip(frame.entity);
                if (in_.error() && !type_.empty()) {
                    // Meets the syntax error again, where its field is known.
                    in_.retry(data_at);
                    parse_data(assembly_.pile(type_, version), frame.entity);
                }
            }
        }
        if (!going()) {
            return;
        }
        if (pile == nullptr && !type_.empty()) {
            pile = &assembly_.pile(type_, version);
            parse_late_data(*pile, frame.entity, data_at, start);
        }
        if (pile == nullptr || (pile->stored_size == 0 && !is_name(pile->name))) {
            problems_.fail({ErrorCode::malformed, R"(a component needs a "type", of 1 to 255 bytes of UTF-8)"},
                           {start, frame.entity});
            return;
        }
        count_component(*pile, start);
        if (frame.unknown) {
            if (!open.unknown_in_components) {
                open.unknown_in_components = std::make_unique<Value>();
            }
            (*open.unknown_in_components)[pile->name] = std::move(*frame.unknown);
        }
    }

    void parse_late_data(Assembly::Pile& pile, Id entity, std::size_t data_at, std::size_t component_at) {
        if (data_at == nowhere) {
            assembly_.add_dynamic(pile, entity, Value::Object{}, component_at);
            return;
        }
        const std::size_t resume = in_.offset();
        in_.seek(data_at);
        parse_data(pile, entity);
        in_.seek(resume);
    }

    void parse_data(Assembly::Pile& pile, Id entity) {
        const std::size_t start = here();
        if (!pile.wanted && !pile.may_be_hierarchy) {
            skip(entity);
            return;
        }
        if (pile.typed && pile.wanted) {
            if (rows_.parse_row(*pile.typed->type().layout, pile.row, pile.typed->out())) [[likely]] {
                pile.typed->end_row(entity, start);
                return;
            }
            pile.typed->abandon_row();
            in_.retry(start);
        }
        parse_data_as_value(pile, entity, start);
    }

    KEEPSAKE_NOINLINE void parse_data_as_value(Assembly::Pile& pile, Id entity, std::size_t start) {
        if (!pile.may_be_hierarchy && in_.peek() == Token::object) {
            TableBuilder& rows = pile.dynamic_rows();
            const std::size_t row_start = rows.out().size();
            if (transcoder_.transcode(problems_.limits().max_nesting, rows.out()) &&
                static_cast<Mark>(rows.out().since(row_start).front()) == Mark::object) {
                rows.end_row(entity, start);
                return;
            }
            rows.abandon_row();
            in_.retry(start);
        }
        const std::size_t errors = problems_.error_count();
        const Value data = values_.read({entity, pile.name});
        // A row with holes in it would only be reported a second time.
        if (!problems_.stopped() && problems_.error_count() == errors + (in_.error() ? 1 : 0) &&
            !(in_.error() && data.empty())) {
            assembly_.add_dynamic(pile, entity, data, start);
        }
    }

    ByteView input_;
    FileKind expected_;
    Reader in_;
    Problems& problems_;
    Assembly assembly_;
    ValueReader<Reader> values_{in_, assembly_.references(), problems_};
    RowParser<Reader> rows_{input_, in_, assembly_.references(), problems_.limits()};
    ValueTranscoder<Reader> transcoder_{in_, problems_.limits(), &assembly_.references()};
    Id current_entity_ = no_id;
    /// By the key that is expected where each starts.
    std::array<KeysPrecedent, entity_keys.size() + 1> defaults_{};
    Assembly::Followers first_followers_{};
    /// Those of the last component's type.
    Assembly::Followers* followers_ = &first_followers_;
    std::string type_;
    std::string text_;
};

} // namespace keepsake::detail
