// Parses a command line and runs it. Only the .cc sees CLI11, whose header is slow to compile.

#ifndef WAYPOST_CLI_COMMANDS_COMMAND_LINE_H_
#define WAYPOST_CLI_COMMANDS_COMMAND_LINE_H_

#include "cli/command.h"

namespace waypost::cli {

// Runs the one of `commands` that the arguments name, or prints help, and flushes the output.
CommandResult RunCommandLine(const Commands& commands, int argc, char** argv);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_COMMANDS_COMMAND_LINE_H_
