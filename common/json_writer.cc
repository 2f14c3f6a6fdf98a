#include "common/json_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <map>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "common/text.h"
#include "google/protobuf/reflection.h"
#include "google/protobuf/text_format.h"

namespace waypost {
namespace {

using google::protobuf::Message;
using google::protobuf::Reflection;
using Field = google::protobuf::FieldDescriptor;
using Sink = absl::FunctionRef<void(std::string_view)>;

bool NeedsNoEscape(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

// Gathers its output in a small buffer, since appending each token to a string costs more than
// making it.
class JsonWriter {
 public:
  explicit JsonWriter(Sink sink) : sink_(sink) {}
  ~JsonWriter() { Flush(); }

  void Value(const Message& message) {
    const Reflection& reflection = *message.GetReflection();
    const google::protobuf::Descriptor& type = *message.GetDescriptor();
    Put('{');
    bool first = true;
    for (int i = 0; i < type.field_count(); ++i) {
      const Field* const field = type.field(i);
      if (field->has_presence() && !reflection.HasField(message, field)) continue;
      if (!std::exchange(first, false)) Put(',');
      Quote(field->name());
      Put(':');
      FieldValue(message, reflection, field);
    }
    Put('}');
  }

  void Value(const std::string& text) {
    if (std::ranges::all_of(text, [](char c) { return NeedsNoEscape(c); })) return Quote(text);
    escaped_.clear();
    if (text.find('"') == std::string::npos && text.find('\\') == std::string::npos) {
      AppendPrintable(text, escaped_);
    } else {
      AppendPrintable(absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}), escaped_);
    }
    Quote(escaped_);
  }

 private:
  void Value(bool value) { Put(value ? "true" : "false"); }

  // JSON readers keep only 53 bits of a number, so 64-bit integers go in quotes.
  void Value(std::integral auto value) {
    if (sizeof(value) == 8) Put('"');
    MakeRoom(kMaxNumberBytes);
    end_ = std::to_chars(end_, end_ + kMaxNumberBytes, value).ptr;
    if (sizeof(value) == 8) Put('"');
  }

  void Value(double value) {
    if (!std::isfinite(value)) {
      return Quote(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    }
    MakeRoom(kMaxNumberBytes);
    end_ = WriteNumber(value, end_);
  }

  void Value(float value) {
    if (!std::isfinite(value)) return Value(double{value});
    MakeRoom(kMaxNumberBytes);
    end_ = std::to_chars(end_, end_ + kMaxNumberBytes, value).ptr;
  }

  void Enum(const Field* field, int number) {
    const auto* const known = field->enum_type()->FindValueByNumber(number);
    known ? Quote(known->name()) : Value(number);
  }

  void Text(const Field* field, const std::string& text) {
    field->type() == Field::TYPE_BYTES ? Quote(absl::Base64Escape(text)) : Value(text);
  }

  void FieldValue(const Message& message, const Reflection& reflection, const Field* field) {
    if (field->is_map()) return Map(message, field);
    if (field->is_repeated()) return Repeated(message, reflection, field);
    switch (field->cpp_type()) {
      case Field::CPPTYPE_INT32:
        return Value(reflection.GetInt32(message, field));
      case Field::CPPTYPE_INT64:
        return Value(reflection.GetInt64(message, field));
      case Field::CPPTYPE_UINT32:
        return Value(reflection.GetUInt32(message, field));
      case Field::CPPTYPE_UINT64:
        return Value(reflection.GetUInt64(message, field));
      case Field::CPPTYPE_FLOAT:
        return Value(reflection.GetFloat(message, field));
      case Field::CPPTYPE_DOUBLE:
        return Value(reflection.GetDouble(message, field));
      case Field::CPPTYPE_BOOL:
        return Value(reflection.GetBool(message, field));
      case Field::CPPTYPE_ENUM:
        return Enum(field, reflection.GetEnumValue(message, field));
      case Field::CPPTYPE_STRING:
        return Text(field, reflection.GetStringReference(message, field, &scratch_));
      case Field::CPPTYPE_MESSAGE:
        return Value(reflection.GetMessage(message, field));
    }
  }

  void Repeated(const Message& message, const Reflection& reflection, const Field* field) {
    const int size = reflection.FieldSize(message, field);
    if (size == 0) return Put("[]");
    const auto list = [&](const auto& write) {
      for (int i = 0; i < size; ++i) {
        Put(i == 0 ? '[' : ',');
        write(i);
      }
      Put(']');
    };
    // A view checks the field's type once, where a getter would for every number.
    const auto numbers = [&](const auto& view) { list([&](int i) { Value(view.Get(i)); }); };
    switch (field->cpp_type()) {
      case Field::CPPTYPE_INT32:
        return numbers(reflection.GetRepeatedFieldRef<std::int32_t>(message, field));
      case Field::CPPTYPE_INT64:
        return numbers(reflection.GetRepeatedFieldRef<std::int64_t>(message, field));
      case Field::CPPTYPE_UINT32:
        return numbers(reflection.GetRepeatedFieldRef<std::uint32_t>(message, field));
      case Field::CPPTYPE_UINT64:
        return numbers(reflection.GetRepeatedFieldRef<std::uint64_t>(message, field));
      case Field::CPPTYPE_FLOAT:
        return numbers(reflection.GetRepeatedFieldRef<float>(message, field));
      case Field::CPPTYPE_DOUBLE:
        return numbers(reflection.GetRepeatedFieldRef<double>(message, field));
      case Field::CPPTYPE_BOOL:
        return numbers(reflection.GetRepeatedFieldRef<bool>(message, field));
      case Field::CPPTYPE_ENUM:
        return list(
            [&](int i) { Enum(field, reflection.GetRepeatedEnumValue(message, field, i)); });
      case Field::CPPTYPE_STRING:
        return list([&](int i) {
          Text(field, reflection.GetRepeatedStringReference(message, field, i, &scratch_));
        });
      case Field::CPPTYPE_MESSAGE:
        return list([&](int i) { Value(reflection.GetRepeatedMessage(message, field, i)); });
    }
  }

  // In order of key, since Protobuf's own order changes from run to run.
  void Map(const Message& message, const Field* field) {
    std::map<std::string, const Message*> entries;
    for (int i = 0; i < message.GetReflection()->FieldSize(message, field); ++i) {
      const Message& entry = message.GetReflection()->GetRepeatedMessage(message, field, i);
      const Field* const key_field = field->message_type()->map_key();
      std::string key;
      if (key_field->cpp_type() == Field::CPPTYPE_STRING) {
        key = entry.GetReflection()->GetString(entry, key_field);
      } else {
        google::protobuf::TextFormat::PrintFieldValueToString(entry, key_field, -1, &key);
      }
      entries[key] = &entry;
    }
    Put('{');
    bool first = true;
    for (const auto& [key, entry] : entries) {
      if (!std::exchange(first, false)) Put(',');
      Value(key);
      Put(':');
      FieldValue(*entry, *entry->GetReflection(), field->message_type()->map_value());
    }
    Put('}');
  }

  void Quote(std::string_view text) {
    Put('"');
    Put(text);
    Put('"');
  }

  void Put(char c) {
    MakeRoom(1);
    *end_++ = c;
  }

  void Put(std::string_view text) {
    MakeRoom(text.size());
    if (text.size() > buffer_.size()) return sink_(text);
    end_ = std::ranges::copy(text, end_).out;
  }

  void MakeRoom(std::ptrdiff_t bytes) {
    if (buffer_.data() + buffer_.size() - end_ < bytes) Flush();
  }

  void Flush() {
    sink_({buffer_.data(), end_});
    end_ = buffer_.data();
  }

  const Sink sink_;
  std::array<char, 16 << 10> buffer_;
  char* end_ = buffer_.data();
  std::string scratch_;
  std::string escaped_;
};

}  // namespace

void WriteJson(const Message& message, Sink sink) { JsonWriter(sink).Value(message); }

void AppendJson(const Message& message, std::string& out) {
  WriteJson(message, [&](std::string_view piece) { out += piece; });
}

std::string ToJson(const Message& message) {
  std::string json;
  AppendJson(message, json);
  return json;
}

std::string ToJson(const std::string& text) {
  std::string json;
  const auto append = [&](std::string_view piece) { json += piece; };
  JsonWriter(append).Value(text);
  return json;
}

}  // namespace waypost
