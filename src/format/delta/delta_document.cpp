#include "format/delta/delta_document.hpp"

#include "format/decode.hpp"
#include "format/document/value_transcoder.hpp"
#include "format/json/json_reader.hpp"
#include "format/json/json_text.hpp"
#include "format/msgpack/msgpack_reader.hpp"
#include "snapshot/references.hpp"

#include <map>

namespace keepsake::detail {
namespace {

/// Such as `delta.entityChanges[1]`, as the messages about a delta's content have it.
std::string subject_at(const Path& path) {
    return concat("delta", to_string(path));
}

/// The levels of the document around a component's data.
constexpr std::size_t delta_wrapping = 5;

/// `path` leads to a member of the document, or of its `keepsake`. A scene that is given by mistake has `entities`.
bool is_long_list(const Path& path) {
    const std::string& key = *std::get_if<std::string>(&path.back());
    return path.size() == 1
               ? key == "entityChanges" || key == "componentChanges" || key == "sceneDataChanges" || key == "entities"
               : key == "links" || key == "sceneChanges";
}

template <class Reader>
class StreamedDelta final : public DeltaDocument {
public:
    /// `converted` holds the text if the input was UTF-16.
    StreamedDelta(ByteView text, std::unique_ptr<std::string> converted, Problems& problems)
        : converted_{std::move(converted)}, in_{text}, problems_{problems} {
        const Problems before = problems;
        in_.mend_text();
        if (Path path; in_.peek() != Token::object || !check_object(path, head_)) {
            problems = before;
            lists_.clear();
            unresolved_.clear();
            head_ = read_whole_value<Reader>(text, delta_wrapping, problems);
            return;
        }
        if (!problems.stopped()) {
            in_.finish();
        }
        values_.report_syntax_error({});
        in_.warn_of_mended_text(problems);
        if (!pending_.empty() && !problems.failed()) {
            resolve_by_id(head_, pending_, problems);
        }
        for (auto entry = unresolved_.begin(); entry != unresolved_.end() && !problems.failed(); ++entry) {
            in_.seek(entry->offset);
            static_cast<void>(read_resolved(entry->path, problems));
        }
    }

    [[nodiscard]] const Value& head() const noexcept override { return head_; }

    void read_list(std::string_view key, FunctionRef<bool(ValueView)> visit) override {
        if (const auto list = lists_.find(key); list != lists_.end()) {
            in_.seek(list->second.offset);
            // The first pass has said all that there is to say.
            Problems unheard{{.limits = problems_.limits()}};
            read_entries(list->second.path, [&](const Path& path) { return read_resolved(path, unheard); }, visit);
        }
    }

private:
    struct Part {
        std::size_t offset = 0;
        Path path;
    };

    [[nodiscard]] bool going() const noexcept { return !problems_.stopped() && !in_.error(); }

    /// False if the object stands for another kind of value, which only a ValueReader can make.
    bool check_object(Path& path, Value& object) {
        object = Value::Object{};
        for (Cursor cursor = in_.enter(); going() && in_.next(cursor);) {
            const std::size_t start = in_.offset();
            std::string_view key;
            if (!in_.key(key) || key == "__type" || key == "__entityRef") {
                if (!in_.error()) {
                    return false;
                }
                break;
            }
            if (object.contains(key)) {
                problems_.stop({ErrorCode::duplicate, concat("duplicate key ", quote(key))},
                               {start, no_id, subject_at(path)});
                break;
            }
            path.push_back(own(key));
            if (!check_member(path, object[key])) {
                return false;
            }
            path.pop_back();
        }
        values_.report_syntax_error({.subject = subject_at(path)});
        return true;
    }

    bool check_member(Path& path, Value& member) {
        const Token token = in_.peek();
        if (token == Token::object && path == Path{"keepsake"}) {
            return check_object(path, member);
        }
        if (token == Token::array && is_long_list(path)) {
            member = Value::Array{};
            lists_[*std::get_if<std::string>(&path.back())] = {in_.offset(), path};
            read_entries(
                path, [&](const Path& entry) { return check_entry(entry); }, [&](ValueView) { return going(); });
            values_.report_syntax_error({.subject = subject_at(path)});
        } else {
            member = values_.read({.subject = subject_at(path), .wrapping = delta_wrapping - path.size()});
        }
        return true;
    }

    /// `read_unusual` reads those that the transcoder does not take.
    void read_entries(Path path, FunctionRef<Value(const Path&)> read_unusual, FunctionRef<bool(ValueView)> visit) {
        path.emplace_back();
        const std::size_t levels =
            std::min(problems_.limits().max_nesting, SIZE_MAX / 4) + delta_wrapping - path.size();
        Bytes entry;
        ByteWriter out{entry};
        std::size_t index = 0;
        for (Cursor cursor = in_.enter(); !in_.error() && in_.next(cursor); ++index) {
            const std::size_t start = in_.offset();
            const bool is_broken = in_.error().has_value();
            out.truncate(0);
            if (is_broken || !transcoder_.transcode(levels, out)) {
                if (!is_broken) {
                    in_.retry(start);
                }
                out.truncate(0);
                path.back() = index;
                encode_value(read_unusual(path), out);
            }
            if (!visit(ValueView{out.since(0)})) {
                return;
            }
        }
    }

    Value read_entry(const Path& path, PendingReferences& pending, Problems& problems) {
        return ValueReader{in_, pending, problems}.read(
            {.subject = subject_at(path), .wrapping = delta_wrapping - path.size()});
    }

    Value check_entry(const Path& path) {
        const std::size_t start = in_.offset();
        PendingReferences pending;
        Value value = read_entry(path, pending, problems_);
        if (!pending.empty()) {
            unresolved_.push_back({start, path});
        }
        return value;
    }

    /// Reports only what is amiss with its references.
    Value read_resolved(const Path& path, Problems& problems) {
        PendingReferences pending;
        Problems unheard{{.limits = problems.limits()}};
        Value value = read_entry(path, pending, unheard);
        const auto id_of = [&](Id number) { return pending[static_cast<std::size_t>(number)].id; };
        ReferenceMapper{id_of, problems}.edit(value, {0, no_id, "the document", path});
        return value;
    }

    std::unique_ptr<std::string> converted_;
    Reader in_;
    Problems& problems_;
    PendingReferences pending_;
    ValueReader<Reader> values_{in_, pending_, problems_};
    ValueTranscoder<Reader> transcoder_{in_, problems_.limits()};
    Value head_;
    std::map<std::string, Part, std::less<>> lists_;
    /// Entries whose references may be amiss, which matters only if the syntax is sound to the end.
    std::vector<Part> unresolved_;
};

/// With problems that have stopped, read_document makes the locator and reads no further than the first token.
void give_locator(ByteView input, Decoded& source) {
    Problems stopped{{}};
    stopped.stop({});
    static_cast<void>(read_document(input, 0, source, stopped));
}

} // namespace

std::unique_ptr<DeltaDocument> DeltaDocument::open(ByteView input, Decoded& source, Problems& problems) {
    give_locator(input, source);
    std::unique_ptr<DeltaDocument> document;
    auto converted = std::make_unique<std::string>();
    if (source.format == Format::msgpack) {
        document = std::make_unique<StreamedDelta<MsgpackReader>>(input, nullptr, problems);
    } else if (const Result<ByteView> text = as_utf8(input, *converted)) {
        document = std::make_unique<StreamedDelta<JsonReader>>(*text, std::move(converted), problems);
    } else {
        problems.stop(text.error());
    }
    return problems.failed() ? nullptr : std::move(document);
}

} // namespace keepsake::detail
