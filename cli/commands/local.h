// --local: a command on a file, with a server of its own.

#ifndef WAYPOST_CLI_COMMANDS_LOCAL_H_
#define WAYPOST_CLI_COMMANDS_LOCAL_H_

#include <string>

#include "cli/command.h"
#include "cli/commands/upload.h"

namespace waypost::cli {

// Starts a private server, imports `file`, runs `command` on it, and ends the server. That also
// ends with the calling thread, however it dies. INVALID_ARGUMENT unless the command only reads.
CommandResult RunLocally(Context& context, const Command& command, const std::string& file,
                         const ImportOptions& options);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_COMMANDS_LOCAL_H_
