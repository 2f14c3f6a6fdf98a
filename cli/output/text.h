// Turns untrusted strings, and numbers, into text.

#ifndef WAYPOST_CLI_OUTPUT_TEXT_H_
#define WAYPOST_CLI_OUTPUT_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace waypost::cli {

// Returns `text` as it may be shown on one line of a terminal, as AppendPrintable has it.
std::string Printable(std::string_view text);

// Returns printable `text` for a table with tabs between its columns: after an apostrophe, if a
// spreadsheet could take it for a formula. A number or a place, such as "-3,1:4,5", is left alone.
std::string TableCell(const std::string& text);

// Returns the shortest decimal that reads back as `value`, with an exponent only at the extremes.
std::string FormatNumber(double value);
void AppendNumber(double value, std::string& out);

// Returns a time to three significant digits, such as "12.3 us".
std::string FormatSeconds(double seconds);

// Returns, for instance, "1 node" or "12 nodes".
std::string Count(std::uint64_t count, const char* noun);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_OUTPUT_TEXT_H_
