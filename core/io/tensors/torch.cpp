// What torch.save writes: a zip of one pickle, and of the storages that it refers to.

#include <algorithm>
#include <map>

#include "core/data/error.h"
#include "core/data/module.h"
#include "core/io/tensors/pickle.h"
#include "core/io/tensors/stored_tensor.h"
#include "core/io/tensors/zip_archive.h"

namespace voxscope {
namespace {

using Type = Pickle::Type;

constexpr int deepest_nesting = 32;
constexpr std::size_t longest_name = 1024;
constexpr std::string_view legacy_magic = "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46";

// Of torch.FloatStorage, or of torch.float32.
std::optional<DType> dtype_of(std::string_view global) {
  using enum DType;
  static const std::map<std::string_view, DType> storages{{"Bool", boolean},
                                                          {"Byte", uint8},
                                                          {"Char", int8},
                                                          {"Short", int16},
                                                          {"Int", int32},
                                                          {"Long", int64},
                                                          {"Half", float16},
                                                          {"BFloat16", bfloat16},
                                                          {"Float", float32},
                                                          {"Double", float64},
                                                          {"ComplexFloat", complex64},
                                                          {"ComplexDouble", complex128}};
  if (!global.starts_with("torch.")) return {};
  global.remove_prefix(6);
  if (global.starts_with("float8")) return uint8;
  if (!global.ends_with("Storage")) return dtype_named(global);
  const auto found = storages.find(global.substr(0, global.size() - 7));
  return found == storages.end() ? std::nullopt : std::optional(found->second);
}

class Lister {
 public:
  explicit Lister(const std::filesystem::path& path)
      : path_(path), zip_(module_table<ZipModule>().open(path)) {
    for (Index i = 0; const ZipArchive::Entry& entry : zip_->entries())
      entries_[entry.name.substr(entry.name.find('/') + 1)] = i++;
    if (entries_.contains("byteorder") && content("byteorder", 16) == "big") order_ = std::endian::big;
  }

  TensorList list() {
    const Pickle pickle(content("data.pkl", Pickle::most_bytes));
    zip_->close_if_small();
    collect(pickle, pickle.root(), "", 0);
    if (list_.tensors.empty() && !passed_over_.empty()) {
      fail(ErrorCode::bad_file,
           "the pickle names {:?}, which is no tensor, and no code is ever run; save a tensor, or a "
           "dictionary of them such as state_dict()",
           passed_over_);
    }
    return std::move(list_);
  }

 private:
  Index entry(const std::string& name) const {
    const auto found = entries_.find(name);
    if (found == entries_.end())
      fail(ErrorCode::bad_file, "the archive lacks {:?}, so torch.save did not write it, or did not finish",
           name.substr(0, 80));
    return found->second;
  }

  std::string content(const std::string& name, Index limit) const {
    const Index bytes = zip_->entries()[entry(name)].bytes;
    if (bytes > limit) fail(ErrorCode::too_large, "its {} has {} bytes; the limit is {}", name, bytes, limit);
    std::string read(bytes, '\0');
    zip_->read(entry(name), 0, std::as_writable_bytes(std::span(read)));
    return read;
  }

  void collect(const Pickle& pickle, const Pickle::Value& value, const std::string& name, int depth) {
    if (depth > deepest_nesting || name.size() > longest_name || ++visited_ > Pickle::most_values) {
      fail(ErrorCode::too_large,
           "its values nest more than {} deep, repeat more than {} times or have names of over {} bytes",
           deepest_nesting, Pickle::most_values, longest_name);
    }
    const auto inner = [&](const std::string& key) { return name.empty() ? key : name + '.' + key; };
    for (std::size_t i = 0; value.type == Type::sequence && i < value.items.size(); ++i)
      collect(pickle, pickle.item(value, i), inner(std::to_string(i)), depth + 1);
    for (std::size_t i = 0; value.type == Type::dictionary && i < value.items.size(); i += 2) {
      const Pickle::Value& key = pickle.item(value, i);
      const Index number = key.type == Type::integer ? key.integer : static_cast<Index>(i / 2);
      collect(pickle, pickle.item(value, i + 1),
              inner(key.type == Type::text ? key.text : std::to_string(number)), depth + 1);
    }
    if (value.type != Type::call) return;
    const std::string& function = pickle.item(value, 0).text;
    const Pickle::Value& arguments = pickle.item(value, 1);
    if (!function.starts_with("torch") || !function.contains("._rebuild_")) {
      if (passed_over_.empty()) passed_over_ = function;
    } else if (function.contains("_parameter") || function.ends_with("_from_cpu_tensor")) {
      collect(pickle, pickle.item(arguments, 0), name, depth + 1);
    } else if (function.ends_with("_from_type_v2")) {
      add(pickle, pickle.item(arguments, 0).text, pickle.item(arguments, 2), name);
    } else {
      add(pickle, function, arguments, name);
    }
  }

  void add(const Pickle& pickle, const std::string& function, const Pickle::Value& arguments,
           const std::string& name) {
    if (std::ssize(list_.tensors) >= most_tensors)
      fail(ErrorCode::too_large, "it holds more than {} tensors, which is the limit", most_tensors);
    const bool is_dense = function.contains("_rebuild_tensor_v") || function.ends_with("_rebuild_npu_tensor");
    list_.tensors.push_back(
        is_dense ? described(pickle, arguments, function.ends_with("v3"), name)
                 : StoredTensor{.name = name,
                                .file = path_,
                                .member = name,
                                .problem = text("the tensor is made by {:?}; save it as a plain, dense one",
                                                function)});
  }

  // The arguments are the storage, offset, shape, strides, requires_grad, hooks, the dtype of v3, and
  // metadata.
  StoredTensor described(const Pickle& pickle, const Pickle::Value& arguments, bool names_dtype,
                         const std::string& name) const {
    const Pickle::Value& storage =
        pickle.item(pickle.item(arguments, 0, Type::persistent), 0, Type::sequence);
    const std::string& type =
        (names_dtype ? pickle.item(arguments, 6, Type::global) : pickle.item(storage, 1, Type::global)).text;
    const std::optional<DType> dtype = dtype_of(type);
    if (!dtype) fail(ErrorCode::bad_file, "a tensor has the type {}, which is none of numbers", type);
    const auto integers = [&](std::size_t index) {
      const Pickle::Value& tuple = pickle.item(arguments, index, Type::sequence);
      Shape numbers;
      for (std::size_t i = 0; i < std::min<std::size_t>(tuple.items.size(), most_tensor_axes + 1); ++i)
        numbers.push_back(pickle.item(tuple, i, Type::integer).integer);
      return numbers;
    };
    StoredTensor tensor{name, path_, name, {*dtype, order_}, integers(2)};
    check_tensor_shape(*dtype, tensor.shape);
    const std::size_t metadata = names_dtype ? 7 : 6;
    // torch_npu adds keys of its own, which change no value.
    for (std::size_t i = 0;
         arguments.items.size() > metadata && i < pickle.item(arguments, metadata).items.size(); i += 2) {
      const std::string& key = pickle.item(pickle.item(arguments, metadata), i).text;
      if (key == "neg" || key == "conj")
        tensor.problem = text("the tensor is a negated or conjugated view; save it after resolve_{}()", key);
    }
    tensor.read = reader(tensor, entry("data/" + pickle.item(storage, 2, Type::text).text),
                         pickle.item(arguments, 1, Type::integer).integer, integers(3));
    if (type.starts_with("torch.float8") && !widen_float8(tensor, type.substr(6)))
      tensor.problem = text("the type {} is not supported; save it as float32", type);
    return tensor;
  }

  std::function<Tensor(const Context&)> reader(const StoredTensor& tensor, Index storage, Index offset,
                                               Shape strides) const {
    const Index size = size_of(tensor.encoding.dtype);
    const Index stored = zip_->entries()[storage].bytes / size;
    bool valid = strides.size() == tensor.shape.size() && offset >= 0;
    double spanned = 1;
    for (std::size_t axis = 0; valid && axis < strides.size(); ++axis) {
      valid = strides[axis] >= 0;
      if (tensor.shape[axis] <= 1) strides[axis] = 0;
      spanned += static_cast<double>(tensor.shape[axis] - 1) * static_cast<double>(strides[axis]);
    }
    if (!valid || (element_count(tensor.shape) > 0 &&
                   static_cast<double>(offset) + spanned > static_cast<double>(stored)))
      fail(ErrorCode::bad_file, "a tensor of shape {} reaches beyond its storage of {} values",
           describe(tensor.shape), stored);
    return [=, zip = zip_, encoding = tensor.encoding, shape = tensor.shape](const Context& context) {
      context.require_memory(spanned * static_cast<double>(size), "a tensor that must be read whole");
      const Tensor elements(encoding.dtype, {static_cast<Index>(spanned)});
      decode(encoding, elements,
             [&](const Tensor& into) { zip->read(storage, offset * size, into.bytes()); });
      zip->close_if_small();
      return elements.view(shape, strides);
    };
  }

  std::filesystem::path path_;
  std::shared_ptr<const ZipArchive> zip_;
  /// By their names below the top folder.
  std::map<std::string, Index> entries_;
  std::endian order_ = std::endian::little;
  TensorList list_;
  /// The class of the first object that is no tensor.
  std::string passed_over_;
  Index visited_ = 0;
};

TensorList list_torch(const std::filesystem::path& path, const Context& /*context*/) {
  if (InputFile(path).head().starts_with(legacy_magic))
    fail(ErrorCode::bad_file, "it has the format of PyTorch before 1.6; load it there, and save it again");
  return Lister(path).list();
}

bool is_torch(const Probe& probe) {
  return probe.head().starts_with(legacy_magic) ||
         (probe.head().starts_with("PK\3\4") &&
          (probe.head().contains("/data.pkl") || probe.path().extension() == ".pt"));
}

}  // namespace

Format torch_format() {
  return tensor_format<list_torch>(
      {.name = "PyTorch", .extensions = {".pt", ".pth"}, .recognises = is_torch});
}

}  // namespace voxscope
