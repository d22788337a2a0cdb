#include "core/pipeline/json_place.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/data/error.h"

namespace voxscope {

Json parse_json(std::string_view bytes) {
  constexpr int max_depth = 16;
  constexpr std::size_t max_keys = 1000;
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > max_depth) fail(ErrorCode::bad_file, "is nested more than {} levels deep", max_depth);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) return true;
    if (!keys.back().insert(parsed).second)
      fail(ErrorCode::bad_file, "the key {} is given twice; keep one", parsed.dump());
    if (keys.back().size() > max_keys) fail(ErrorCode::bad_file, "an object has more than {} keys", max_keys);
    return true;
  };
  try {
    return Json::parse(bytes, watch, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail(ErrorCode::bad_file, "is not valid JSON in UTF-8: {}", message.substr(message.find("] ") + 2, 300));
  }
}

void JsonPlace::allow_only(const std::vector<std::string>& keys) const {
  if (!value_->is_object()) refuse_type("an object in { }");
  for (const auto& item : value_->items()) {
    if (std::ranges::contains(keys, item.key())) continue;
    refuse(text("there is no key {:?}; the nearest is {:?}", item.key(), nearest_name(item.key(), keys)));
  }
}

void JsonPlace::expect_format(const std::string& format, int latest_version) const {
  if (!value_->is_object() || !has("format"))
    refuse(text("has no \"format\": {:?}, so it is not such a file", format));
  (*this)["format"].one_of({format});
  const JsonPlace version = (*this)["version"];
  if (version.number() > latest_version) {
    version.refuse(text("{} is newer than this Voxscope, which reads up to version {}; upgrade it",
                        version.number(), latest_version));
  }
  version.number(1, latest_version);
}

bool JsonPlace::has(const std::string& key) const {
  return value_->contains(key) && !value_->at(key).is_null();
}

JsonPlace JsonPlace::operator[](const std::string& key) const {
  if (!value_->contains(key)) refuse(text("the key {:?} is missing", key));
  return JsonPlace(value_->at(key), path_.empty() ? key : path_ + '.' + key);
}

std::vector<JsonPlace> JsonPlace::items(std::size_t most) const {
  if (!value_->is_array()) refuse_type("a list in [ ]");
  if (value_->size() > most) refuse(text("has {} entries, and at most {} are allowed", value_->size(), most));
  std::vector<JsonPlace> places;
  for (const Json& item : *value_) places.emplace_back(item, text("{}[{}]", path_, places.size()));
  return places;
}

bool JsonPlace::flag() const {
  if (!value_->is_boolean()) refuse_type("true or false");
  return value_->get<bool>();
}

double JsonPlace::number() const {
  if (!value_->is_number()) refuse_type("a number");
  return value_->get<double>();
}

double JsonPlace::number(double min, double max) const {
  if (number() < min || number() > max) refuse_type(text("a number from {} to {}", min, max));
  return number();
}

std::string JsonPlace::string() const {
  if (!value_->is_string()) refuse_type("text in quotes");
  return value_->get<std::string>();
}

std::size_t JsonPlace::one_of(const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, string());
  if (found == choices.end()) {
    refuse(text("{:?} is unknown; the nearest is {:?}", string(), nearest_name(string(), choices)));
  }
  return found - choices.begin();
}

void JsonPlace::refuse(const std::string& problem) const {
  fail(ErrorCode::bad_file, "{}{}", path_.empty() ? "" : path_ + ": ", problem);
}

void JsonPlace::refuse_type(const std::string& expected) const {
  refuse(text("{} is not {}", value_->dump(-1, ' ', true).substr(0, 60), expected));
}

}  // namespace voxscope
