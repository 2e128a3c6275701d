#include "process.hpp"
#include "system.hpp"

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <array>
#include <system_error>

namespace cli {
namespace {

/// As CommandLineToArgvW reads it back: backslashes count double only before a quote.
std::wstring quoted_argument(const std::wstring& argument) {
    std::wstring word = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t c : argument) {
        word.append(c == L'"' ? backslashes + 1 : 0, L'\\').push_back(c);
        backslashes = c == L'\\' ? backslashes + 1 : 0;
    }
    return word.append(backslashes, L'\\') + L"\"";
}

/// On the PATH alone. Left to itself, Windows would first look among the repository's files.
std::wstring find_program(const std::string& name) {
    constexpr DWORD longest = 32768;
    std::wstring folders(longest, L'\0');
    std::wstring found(longest, L'\0');
    folders.resize(::GetEnvironmentVariableW(L"PATH", folders.data(), longest));
    found.resize(::SearchPathW(folders.c_str(), path_of(name).c_str(), L".exe", longest, found.data(), nullptr));
    return found;
}

} // namespace

ks::Result<ProgramOutcome> run_program(const std::string& name, const std::vector<std::string>& arguments) {
    const auto failure = [&](DWORD code) {
        return ks::Error{ks::ErrorCode::io,
                         "cannot run " + name + ": " + std::system_category().message(static_cast<int>(code))};
    };
    const std::wstring program = find_program(name);
    if (program.empty()) {
        return failure(ERROR_FILE_NOT_FOUND);
    }
    std::wstring line = quoted_argument(program);
    for (const std::string& argument : arguments) {
        line += L" " + quoted_argument(path_of(argument).native());
    }
    SECURITY_ATTRIBUTES inherited{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};
    HANDLE reader = nullptr;
    HANDLE writer = nullptr;
    if (!::CreatePipe(&reader, &writer, &inherited, 0)) {
        return failure(::GetLastError());
    }
    ::SetHandleInformation(reader, HANDLE_FLAG_INHERIT, 0);
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = ::GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = writer;
    startup.hStdError = ::GetStdHandle(STD_ERROR_HANDLE);
    PROCESS_INFORMATION child{};
    const bool started =
        ::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &child);
    const DWORD refusal = ::GetLastError();
    ::CloseHandle(writer);

    ProgramOutcome outcome;
    std::array<char, 1 << 12> block{};
    for (DWORD size = 0;
         started && ::ReadFile(reader, block.data(), static_cast<DWORD>(block.size()), &size, nullptr);) {
        outcome.output.append(block.data(), size);
    }
    ::CloseHandle(reader);
    if (!started) {
        return failure(refusal);
    }
    DWORD status = 1;
    ::WaitForSingleObject(child.hProcess, INFINITE);
    ::GetExitCodeProcess(child.hProcess, &status);
    ::CloseHandle(child.hThread);
    ::CloseHandle(child.hProcess);
    outcome.succeeded = status == 0;
    return outcome;
}

} // namespace cli
