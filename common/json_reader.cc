#include "common/json_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/quote.h"
#include "common/status_macros.h"
#include "common/text.h"

namespace waypost {
namespace {

using google::protobuf::Reflection;

template <typename Number>
std::optional<Number> ToNumber(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end()) return number;
  if constexpr (std::is_integral_v<Number>) {
    // Some languages write every number as 1.0 or 1e+06.
    const double real = ToNumber<double>(text).value_or(NAN);
    if (std::abs(real) < 0x1p53 && real == std::trunc(real) &&
        std::in_range<Number>(static_cast<std::int64_t>(real))) {
      return static_cast<Number>(real);
    }
  }
  return std::nullopt;
}

absl::Status MakeError(const auto&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

// RapidJSON turns an escape such as \udc00 into bytes that are not UTF-8.
absl::Status CheckUtf8(std::string_view text) {
  if (IsUtf8(text)) return absl::OkStatus();
  return MakeError("a string holds half of a surrogate pair, or bytes that are not UTF-8");
}

std::string JoinNames(int count, const auto& get_item) {
  std::string names;
  for (int i = 0; i < count; ++i) absl::StrAppend(&names, i > 0 ? ", " : "", get_item(i)->name());
  return names;
}

std::string DescribeType(const google::protobuf::FieldDescriptor& field) {
  if (field.message_type()) return "an object";
  const auto* const type = field.enum_type();
  if (!type) return absl::StrCat("a value of type ", field.type_name());
  return "one of " + JoinNames(type->value_count(), [&](int i) { return type->value(i); });
}

absl::Status MakeTypeError(JsonType type, std::string_view text, const std::string& expected) {
  std::string actual = type == JsonType::kString ? Quote(text) : std::string(text.substr(0, 60));
  if (type == JsonType::kArray) actual = "an array";
  if (type == JsonType::kObject) actual = "an object";
  return MakeError("got ", actual, ", expected ", expected);
}

}  // namespace

void MessageReader::Start(Message& message, std::string root_path) {
  root_ = &message;
  root_path_ = std::move(root_path);
}

absl::Status MessageReader::Visit(std::string_view key, JsonType type, std::string_view text) {
  const absl::Status status = ReadValue(key, type, text);
  return status.ok() ? absl::OkStatus() : At(status, FormatPath(), ": ");
}

absl::Status MessageReader::Leave() {
  if (!std::exchange(frames_.back().in_container, false)) frames_.pop_back();
  return absl::OkStatus();
}

bool MessageReader::IsCaseSensitive() const {
  return dialect_ == Dialect::kProtobuf || (is_open() && frames_.back().in_container);
}

absl::Status MessageReader::StoreScalar(Message& message, const Field* field, JsonType type,
                                        std::string_view text) {
  const auto store = [&](auto value, auto set, auto add) {
    if (!value) return MakeTypeError(type, text, DescribeType(*field));
    (message.GetReflection()->*(field->is_repeated() ? add : set))(&message, field,
                                                                   *std::move(value));
    return absl::OkStatus();
  };
  switch (field->cpp_type()) {
    case Field::CPPTYPE_INT32:
      return store(ToNumber<std::int32_t>(text), &Reflection::SetInt32, &Reflection::AddInt32);
    case Field::CPPTYPE_INT64:
      return store(ToNumber<std::int64_t>(text), &Reflection::SetInt64, &Reflection::AddInt64);
    case Field::CPPTYPE_UINT32:
      return store(ToNumber<std::uint32_t>(text), &Reflection::SetUInt32, &Reflection::AddUInt32);
    case Field::CPPTYPE_UINT64:
      return store(ToNumber<std::uint64_t>(text), &Reflection::SetUInt64, &Reflection::AddUInt64);
    case Field::CPPTYPE_FLOAT:
      return store(ToNumber<float>(text), &Reflection::SetFloat, &Reflection::AddFloat);
    case Field::CPPTYPE_DOUBLE:
      return store(ToNumber<double>(text), &Reflection::SetDouble, &Reflection::AddDouble);
    case Field::CPPTYPE_BOOL:
      if (type != JsonType::kBool) break;
      return store(std::optional(text == "true"), &Reflection::SetBool, &Reflection::AddBool);
    case Field::CPPTYPE_ENUM: {
      const auto* const named = field->enum_type()->FindValueByName(std::string(text));
      return store(named ? named->number() : ToNumber<int>(text), &Reflection::SetEnumValue,
                   &Reflection::AddEnumValue);
    }
    case Field::CPPTYPE_STRING: {
      std::optional<std::string> value(text);
      if (type != JsonType::kString) break;
      if (field->type() == Field::TYPE_BYTES && !absl::Base64Unescape(std::string(text), &*value))
        break;
      return store(std::move(value), &Reflection::SetString, &Reflection::AddString);
    }
    case Field::CPPTYPE_MESSAGE:
      break;
  }
  return MakeTypeError(type, text, DescribeType(*field));
}

absl::Status MessageReader::ReadValue(std::string_view key, JsonType type, std::string_view text) {
  if (is_open() && !frames_.back().in_container) {
    RETURN_IF_ERROR(SelectField(key, type));
    if (type == JsonType::kNull) return absl::OkStatus();
  }
  if (type == JsonType::kString) RETURN_IF_ERROR(CheckUtf8(text));
  if (!is_open()) {
    if (type != JsonType::kObject) return MakeTypeError(type, text, "an object");
    frames_.push_back({.message = root_});
    return absl::OkStatus();
  }
  Frame& frame = frames_.back();
  Message* message = frame.message;
  const Field* field = frame.field;
  if (field->is_repeated() && !frame.in_container) {
    frame.in_container = type == (field->is_map() ? JsonType::kObject : JsonType::kArray);
    frame.seen_map_keys.clear();
    if (frame.in_container) return absl::OkStatus();
    return MakeTypeError(type, text, field->is_map() ? "an object" : "an array");
  }
  if (field->is_map()) {
    RETURN_IF_ERROR(CheckUtf8(key));
    if (dialect_ == Dialect::kHandWritten && !frame.seen_map_keys.emplace(key).second) {
      return MakeError("the key ", Quote(key), " is given twice");
    }
    message = message->GetReflection()->AddMessage(message, field);
    RETURN_IF_ERROR(
        StoreScalar(*message, field->message_type()->map_key(), JsonType::kString, key));
    field = field->message_type()->map_value();
  }
  if (type == JsonType::kObject && field->message_type()) {
    const Reflection& reflection = *message->GetReflection();
    frames_.push_back({.message = field->is_repeated()
                                      ? reflection.AddMessage(message, field)
                                      : reflection.MutableMessage(message, field)});
    return absl::OkStatus();
  }
  if (type == JsonType::kNull || type == JsonType::kArray || type == JsonType::kObject) {
    return MakeTypeError(type, text, DescribeType(*field));
  }
  return StoreScalar(*message, field, type, text);
}

absl::Status MessageReader::SelectField(std::string_view key, JsonType type) {
  Frame& frame = frames_.back();
  const auto& descriptor = *frame.message->GetDescriptor();
  const bool hand_written = dialect_ == Dialect::kHandWritten;
  const std::string name(key);
  frame.field = descriptor.FindFieldByName(name);
  if (!frame.field) frame.field = descriptor.FindFieldByCamelcaseName(name);
  for (int i = 0; hand_written && !frame.field && i < descriptor.field_count(); ++i) {
    if (absl::EqualsIgnoreCase(name, descriptor.field(i)->json_name()))
      frame.field = descriptor.field(i);
  }
  if (!frame.field) {
    RETURN_IF_ERROR(CheckUtf8(key));
    return MakeError(
        "unknown field ", Quote(key), "; ", descriptor.name(), " has ",
        JoinNames(descriptor.field_count(), [&](int i) { return descriptor.field(i); }));
  }
  if (hand_written && type == JsonType::kNull) return absl::OkStatus();
  if (std::ranges::contains(frame.seen_fields, frame.field)) return MakeError("given twice");
  frame.seen_fields.push_back(frame.field);
  const auto* const oneof = frame.field->containing_oneof();
  if (!oneof || type == JsonType::kNull) return absl::OkStatus();
  const Field* const other =
      frame.message->GetReflection()->GetOneofFieldDescriptor(*frame.message, oneof);
  return other ? MakeError("cannot be given together with ", other->name()) : absl::OkStatus();
}

std::string MessageReader::FormatPath() const {
  std::string path = root_path_;
  for (const Frame& frame : frames_) {
    if (!frame.field) break;
    absl::StrAppend(&path, path.empty() ? "" : ".", frame.field->name());
    if (!frame.in_container || frame.field->is_map()) continue;
    const int size = frame.message->GetReflection()->FieldSize(*frame.message, frame.field);
    absl::StrAppend(&path, "[", &frame == &frames_.back() ? size : size - 1, "]");
  }
  return path.empty() ? "body" : path;
}

}  // namespace waypost
