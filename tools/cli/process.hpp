#pragma once

#include "console.hpp"

#include <keepsake/result.hpp>

#include <string>
#include <vector>

namespace cli {

struct ProgramOutcome {
    bool succeeded = false;
    std::string output;
};

/// Runs a program from the PATH to its end. No shell reads the arguments. Its messages go to our standard error.
ks::Result<ProgramOutcome> run_program(const std::string& name, const std::vector<std::string>& arguments);

} // namespace cli
