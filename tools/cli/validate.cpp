#include "checks.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "content.hpp"
#include "files.hpp"
#include "system.hpp"

#include <keepsake/game_files.hpp>

#include <algorithm>

namespace cli {
namespace {

struct Verdict {
    /// Empty if the file could not be read.
    std::string words;
    ks::ValidationReport report = {};
};

Verdict validate_delta(ks::ByteView bytes, const ks::DecodeOptions& options, bool has_schema) {
    ks::Delta delta;
    const ks::Result<ks::DecodeReport> decoded = ks::decode(bytes, delta, options);
    if (!decoded) {
        return {"invalid delta", {{decoded.error()}, {}}};
    }
    return {has_schema ? "valid delta, not held against the schema" : "valid delta", {{}, decoded->warnings}};
}

Verdict validate_file(const std::string& file, const ks::GameFiles& game, bool strict) {
    const ks::Result<ks::Bytes> bytes = read_input(file);
    if (!bytes) {
        return {"", {{bytes.error()}, {}}};
    }
    const ks::DecodeOptions options{.source = source_name(file), .strict = strict};
    const ks::ValidationReport report = ks::validate(*bytes, game, options);
    if (!report.ok() && is_delta(*bytes, report.errors.front())) {
        return validate_delta(*bytes, options, game.schema.has_value());
    }
    if (const auto kind = report.ok() ? std::nullopt : opaque_kind(*bytes, report.errors.front())) {
        return {"intact " + std::string{*kind} + "; only the game can check its content"};
    }
    return {report.ok() ? "valid" : "invalid", report};
}

Exit say_verdict(const std::string& file, const Verdict& verdict) {
    return verdict.words.empty() ? fail(verdict.report.errors.front())
                                 : give_verdict(file, verdict.words, verdict.report.errors, verdict.report.warnings);
}

ks::Value problems_as_json(const std::vector<ks::Error>& problems) {
    ks::Value list = ks::Value::Array{};
    for (const ks::Error& problem : problems) {
        ks::Value entry = ks::Value::Object{{"code", ks::to_string(problem.code)}, {"message", problem.message}};
        if (problem.entity != ks::no_id) {
            entry["entity"] = static_cast<std::uint64_t>(problem.entity);
        }
        list.push_back(std::move(entry));
    }
    return list;
}

Exit list_verdict(const std::string& file, const Verdict& verdict, ks::Value& list) {
    const ks::ValidationReport& report = verdict.report;
    list.push_back(ks::Value::Object{{"file", source_name(file)},
                                     {"valid", report.ok()},
                                     {"verdict", verdict.words.empty() ? "unreadable" : verdict.words},
                                     {"errors", problems_as_json(report.errors)},
                                     {"warnings", problems_as_json(report.warnings)}});
    return report.ok() ? Exit::success : verdict.words.empty() ? status_of(report.errors.front()) : Exit::invalid;
}

} // namespace

Exit run(const Validate& command) {
    ks::GameFiles game;
    if (command.schema) {
        if (*command.schema == standard_stream && std::ranges::count(command.files, standard_stream) != 0) {
            return fail_usage("standard input cannot be both the schema and a save");
        }
        const ks::Result<ks::SchemaFile> read = read_schema(*command.schema);
        if (!read) {
            return fail(read.error());
        }
        game.schema = *read;
    }
    if (!command.prefabs.empty()) {
        std::vector<std::filesystem::path> paths(command.prefabs.size());
        std::ranges::transform(command.prefabs, paths.begin(), [](const std::string& name) { return path_of(name); });
        const ks::Result<ks::PrefabFiles> read = ks::PrefabFiles::open(paths);
        if (!read) {
            return fail(read.error());
        }
        game.prefabs = *read;
    }
    Exit worst = Exit::success;
    ks::Value list = ks::Value::Array{};
    for (const std::string& file : command.files) {
        const Verdict verdict = validate_file(file, game, command.strict);
        worst = std::max(worst, command.json ? list_verdict(file, verdict, list) : say_verdict(file, verdict));
    }
    return command.json ? std::max(worst, print(ks::to_json(list, true) + "\n")) : worst;
}

} // namespace cli
