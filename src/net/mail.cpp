#include "net/mail.hpp"

#include "base/text.hpp"
#include "format/decode.hpp"
#include "format/encode.hpp"
#include "migrate/fit.hpp"
#include "net/protocol.hpp"
#include "net/wire/row_codec.hpp"
#include "net/wire/update.hpp"
#include "schema/object_reader.hpp"
#include "schema/object_writer.hpp"
#include "schema/same_type.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {
namespace {

constexpr std::size_t mail_start = empty_header.size() + sizeof messages_lead;

Error no_such_message(std::string_view name) {
    return {ErrorCode::unknown_type, concat("there is no message ", quote(name))};
}

Result<NetworkMessage> plain_message(const Letter& letter, ByteView row, Format format) {
    SnapshotData world;
    world.is_plain_data = true;
    world.tables.emplace_back(letter.type->wire.table_of(row, no_id)).stands_alone = true;
    Problems problems{{}};
    Bytes body;
    const Result<SaveReport> written = write_save(world, {.format = format}, problems, body);
    return written ? Result<NetworkMessage>{make_message(Value::Object{{"type", "message"}}, body, format)}
                   : written.error();
}

} // namespace

MessageTypes::MessageTypes(SceneState& state) : state_{state} {
    for (const TypeDescription& type : state.schema.descriptions().types) {
        if (type.is_message) {
            const TableTypePtr table = Catalog::find(state.schema.catalog().plain_data, type.name);
            types_.push_back({state.schema.codec_of(*table->layout), WireType{table}});
        }
    }
}

const MessageType& MessageTypes::of(const Binding* binding) const {
    const auto found = std::ranges::find_if(
        types_, [&](const MessageType& type) { return is_same_type(type.codec->binding, binding); });
    require(found != types_.end(), "a message must be described with Schema::message", binding->cpp_name());
    return *found;
}

const MessageType* MessageTypes::find(std::string_view name) const {
    const auto found = std::ranges::find_if(types_, [&](const MessageType& type) {
        return type.wire.table->name == name || contains(type.wire.table->layout->former_names, name);
    });
    return found != types_.end() ? &*found : nullptr;
}

std::vector<std::string> MessageTypes::names() const {
    std::vector<std::string> all;
    for (const MessageType& type : types_) {
        all.push_back(type.wire.table->name);
        std::ranges::copy(type.wire.table->layout->former_names, std::back_inserter(all));
    }
    return all;
}

Result<Letter> MessageTypes::write(const Binding* binding, const void* message, const Limits& limits) const {
    Letter letter{&of(binding), {}};
    const WireType& wire = letter.type->wire;
    const auto id_of = [this](entt::entity handle) { return state_.ids.id_of(handle); };
    // Its shared objects are copies, and none of the scene's.
    SharedKeys shared;
    shared.scenes = state_.shared.scenes;
    if (ByteWriter out{letter.row}; !wire.table->layout->is_tag()) {
        if (ObjectWriter writer{out, id_of, shared, limits}; !writer.write(*letter.type->codec, message)) {
            Problems problems{{}};
            problems.fail(writer.fault().error, {.subject = wire.table->name, .path = writer.fault().path});
            return word_problems(problems, {}).errors.front();
        }
    }
    round_to_steps(wire, letter.row);
    return letter;
}

Result<Objects> build_object(SceneState& state, Table row, const TableTypePtr& type, const Codec& codec,
                             FunctionRef<bool(Id)> sees, const Limits& limits) {
    Problems problems{{.limits = limits}};
    MigrationLog log;
    fit_table(row, type, true, log, problems);
    Objects object = make_objects(*codec.type, 1);
    if (!problems.failed()) {
        ReferenceMapper{[&](Id id) { return sees(id) ? id : no_id; }, problems}.edit(row);
        const auto handle_of = [&](Id id) { return state.ids.handle_of(id); };
        SharedArrival shared{state.shared.scenes};
        if (ObjectReader reader{handle_of, shared, {.partial = row.partial}};
            reader.read_row(codec, row.row(0), object.get())) {
            shared.commit();
        } else {
            problems.fail(reader.fault().error, row.place(0, reader.fault().path));
        }
    }
    return problems.failed() ? Result<Objects>{word_problems(problems, {}).errors.front()} : std::move(object);
}

MailWriter::MailWriter(std::uint32_t protocol, Format format, const std::vector<std::string>& taken,
                       const MessageTypes& own)
    : protocol_{protocol}, format_{format} {
    for (const std::string& name : taken) {
        if (const MessageType* type = own.find(name); type != nullptr && type->wire.table->name == name) {
            taken_.insert(type);
        }
    }
}

Result<NetworkMessage> MailWriter::write(const Letter& letter, FunctionRef<bool(Id)> sees, std::size_t largest) {
    const WireType& wire = letter.type->wire;
    const Bytes row = with_references(wire, letter.row, sees);
    const auto number = static_cast<std::size_t>(std::ranges::find(defined_, letter.type) - defined_.begin());
    Bytes bytes;
    if (ByteWriter out{bytes}; protocol_ != 1) {
        out.put_bytes(empty_header);
        out.put(messages_lead);
        out.put_varint(number);
        number == defined_.size() ? write_wire_type(wire, out) : void();
        write_whole_row(wire, row, out);
    }
    Result<NetworkMessage> message =
        protocol_ != 1 ? NetworkMessage{std::move(bytes), false} : plain_message(letter, row, format_);
    if (message && message->bytes().size() > largest) {
        return Error{ErrorCode::limit_exceeded, concat("the message ", wire.table->name, " has ",
                                                       message->bytes().size(), " bytes, and the limit is ", largest)};
    }
    if (message && number == defined_.size()) {
        defined_.push_back(letter.type);
    }
    return message;
}

void join_mail(Bytes& first, ByteView second) {
    const ByteView rest = second.subspan(first.empty() ? 0 : mail_start);
    first.insert(first.end(), rest.begin(), rest.end());
}

Result<std::vector<Received>> MailReader::read(ByteView message, const MessageTypes& own, const Limits& limits) {
    const Error malformed{ErrorCode::malformed, "a message of the game's is not valid"};
    std::vector<Received> all;
    Expansion expansion;
    Bytes row;
    for (ByteReader in{message.subspan(mail_start)}; in.left() != 0;) {
        const std::uint64_t number = in.varint();
        if (number == defined_.size()) {
            std::optional<WireType> wire = read_wire_type(in, limits);
            const MessageType* type = wire ? own.find(wire->table->name) : nullptr;
            if (!wire || type == nullptr) {
                return wire ? no_such_message(wire->table->name) : malformed;
            }
            if (std::ranges::any_of(defined_, [&](const auto& known) { return known.first == type; })) {
                return malformed;
            }
            defined_.emplace_back(type, std::move(*wire));
        } else if (number > defined_.size()) {
            return malformed;
        }
        const auto& [type, wire] = defined_[static_cast<std::size_t>(number)];
        {
            ByteWriter out{row};
            read_whole_row(wire, in, out);
        }
        if (all.size() == most_joined_messages || !in.ok()) {
            return malformed;
        }
        if (const Result<void> sound = check_wire_row(wire, row, limits, expansion); !sound) {
            return sound.error();
        }
        all.emplace_back(Received{type, wire.table_of(row, no_id)}).row.stands_alone = true;
    }
    return all;
}

Result<std::vector<Received>> MailReader::read_plain(ByteView body, const MessageTypes& own, const Limits& limits) {
    Problems problems{{.source = "the message", .limits = limits}};
    Decoded decoded = read_save(body, {.accepts_plain_data = true, .expected = FileKind::plain_data}, problems);
    if (problems.failed()) {
        return decoded.messages(problems).errors.front();
    }
    if (!decoded.world.is_plain_data) {
        return Error{ErrorCode::wrong_kind, "a message must be plain data"};
    }
    Table& row = decoded.world.tables.front();
    row.own();
    const MessageType* type = own.find(row.type->name);
    if (type == nullptr) {
        return no_such_message(row.type->name);
    }
    return std::vector<Received>{{type, std::move(row)}};
}

} // namespace keepsake::detail
