#include "core/io/tensors/pickle.h"

#include <unordered_map>

#include "core/data/error.h"
#include "core/io/files/bytes.h"

namespace voxscope {
namespace {

using Id = Pickle::Id;
using Type = Pickle::Type;

[[noreturn]] void refuse_corrupt(std::string_view what) {
  fail(ErrorCode::bad_file, "the pickle is corrupt: {}; save it again", what);
}

// The opcodes are those of Python's pickletools.
class Parser {
 public:
  Parser(std::string_view bytes, std::vector<Pickle::Value>& values) : rest_(bytes), values_(values) {}

  Id parse() {
    for (char opcode = take(1)[0]; opcode != '.'; opcode = take(1)[0]) {
      if (!read_constant(opcode) && !read_container(opcode) && !read_other(opcode)) {
        fail(ErrorCode::bad_file,
             "the pickle has the opcode 0x{:02x}, which tensors do not need; save only tensors",
             static_cast<unsigned char>(opcode));
      }
    }
    return pop();
  }

 private:
  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) refuse_corrupt("it ends early");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  std::uint64_t number(int bytes) { return integer_at<std::uint64_t>(take(bytes), 0); }
  std::string line() {
    std::string words(take(rest_.find('\n')));
    take(1);
    return words;
  }

  void push_id(Id id) {
    if (++pushed_ > Pickle::most_values)
      fail(ErrorCode::too_large, "the pickle holds more than {} values, which is the limit",
           Pickle::most_values);
    stack_.push_back(id);
  }
  void push(Pickle::Value value) {
    push_id(values_.size());
    values_.push_back(std::move(value));
  }
  Id top() const {
    if (stack_.size() <= (marks_.empty() ? 0 : marks_.back())) refuse_corrupt("a value is missing");
    return stack_.back();
  }
  Id pop() {
    const Id id = top();
    stack_.pop_back();
    return id;
  }
  std::vector<Id> pop_items(std::size_t count) {
    std::vector<Id> items(count);
    for (Id& item : items | std::views::reverse) item = pop();
    return items;
  }
  std::vector<Id> pop_to_mark() {
    if (marks_.empty()) refuse_corrupt("a mark is missing");
    std::vector<Id> items = pop_items(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }
  void append(Type type, const std::vector<Id>& items) {
    Pickle::Value& holder = values_[top()];
    // An object of any class that takes items is taken for those items.
    if (holder.type == Type::call) holder = {type};
    if (holder.type != type || (type == Type::dictionary && items.size() % 2 != 0))
      refuse_corrupt("items are added to a value that takes none");
    holder.items.append_range(items);
  }

  void push_long(std::string_view digits) {
    if (digits.empty() || digits.size() > 8) return push({digits.empty() ? Type::integer : Type::other});
    const int unused = 64 - 8 * static_cast<int>(digits.size());
    push({Type::integer, static_cast<Index>(integer_at<std::uint64_t>(digits, 0) << unused) >> unused});
  }
  void push_global(const std::string& module, const std::string& name) {
    push({.type = Type::global, .text = module.substr(0, 80) + '.' + name.substr(0, 80)});
  }
  void push_call() {
    std::vector<Id> parts = pop_items(2);
    if (values_[parts[1]].type != Type::sequence) refuse_corrupt("a call has no arguments");
    if (values_[parts[0]].text != "collections.OrderedDict")
      return push({.type = Type::call, .items = std::move(parts)});
    if (!values_[parts[1]].items.empty()) refuse_corrupt("an OrderedDict has arguments");
    push({Type::dictionary});
  }
  void recall(std::uint64_t key) {
    const auto found = memo_.find(key);
    if (found == memo_.end()) refuse_corrupt("it refers to a value that it never stored");
    push_id(found->second);
  }
  void remember(std::uint64_t key) {
    if (memo_.size() > values_.size()) refuse_corrupt("it stores more values than it has");
    memo_[key] = top();
  }

  // clang-format off
  bool read_constant(char opcode) {
    switch (opcode) {
      case 'N': push({}); break;                                                      // NONE
      case '\x88': push({Type::integer, 1}); break;                                   // NEWTRUE
      case '\x89': push({Type::integer, 0}); break;                                   // NEWFALSE
      case 'K': push({Type::integer, static_cast<Index>(number(1))}); break;          // BININT1
      case 'M': push({Type::integer, static_cast<Index>(number(2))}); break;          // BININT2
      case 'J': push_long(take(4)); break;                                            // BININT
      case '\x8a': push_long(take(number(1))); break;                                 // LONG1
      case 'G': take(8); push({}); break;                                             // BINFLOAT
      case 'X': case 'T': case 'B':                                                   // BINUNICODE, STRING, BYTES
        push({.type = Type::text, .text = std::string(take(number(4)))}); break;
      case '\x8c': case 'U': case 'C':                                                // Their SHORT forms
        push({.type = Type::text, .text = std::string(take(number(1)))}); break;
      case '\x8d': case '\x8e': case '\x96': take(number(8)); push({}); break;        // Their 8-byte forms
      case '\x8b': take(number(4)); push({}); break;                                  // LONG4
      default: return false;
    }
    return true;
  }

  bool read_container(char opcode) {
    switch (opcode) {
      case ')': case ']': case '\x8f': push({Type::sequence}); break;                 // EMPTY_TUPLE, LIST, SET
      case '}': push({Type::dictionary}); break;                                      // EMPTY_DICT
      case 't': case '\x91':                                                          // TUPLE, FROZENSET
        push({.type = Type::sequence, .items = pop_to_mark()}); break;
      case '\x85': case '\x86': case '\x87':                                          // TUPLE1 to TUPLE3
        push({.type = Type::sequence, .items = pop_items(opcode - '\x84')}); break;
      case 'a': append(Type::sequence, pop_items(1)); break;                          // APPEND
      case 'e': case '\x90': append(Type::sequence, pop_to_mark()); break;            // APPENDS, ADDITEMS
      case 's': append(Type::dictionary, pop_items(2)); break;                        // SETITEM
      case 'u': append(Type::dictionary, pop_to_mark()); break;                       // SETITEMS
      default: return false;
    }
    return true;
  }

  bool read_other(char opcode) {
    switch (opcode) {
      case '\x80': take(1); break;                                                    // PROTO
      case '\x95': take(8); break;                                                    // FRAME
      case '(':                                                                       // MARK
        if (marks_.size() >= 1024) refuse_corrupt("it nests more than 1024 deep");
        marks_.push_back(stack_.size()); break;
      case 'c': { const std::string module = line(); push_global(module, line()); break; }  // GLOBAL
      case '\x93': {                                                                  // STACK_GLOBAL
        const std::vector<Id> parts = pop_items(2);
        push_global(values_[parts[0]].text, values_[parts[1]].text); break;
      }
      case 'R': case '\x81': push_call(); break;                                      // REDUCE, NEWOBJ
      case '\x92': pop(); push_call(); break;                                         // NEWOBJ_EX
      case 'b': pop(); break;                                                         // BUILD sets attributes
      case 'Q': push({.type = Type::persistent, .items = pop_items(1)}); break;       // BINPERSID
      case 'q': remember(number(1)); break;                                           // BINPUT
      case 'r': remember(number(4)); break;                                           // LONG_BINPUT
      case '\x94': remember(memo_.size()); break;                                     // MEMOIZE
      case 'h': recall(number(1)); break;                                             // BINGET
      case 'j': recall(number(4)); break;                                             // LONG_BINGET
      default: return false;
    }
    return true;
  }
  // clang-format on

  std::string_view rest_;
  std::vector<Pickle::Value>& values_;
  std::vector<Id> stack_;
  std::vector<std::size_t> marks_;
  std::unordered_map<std::uint64_t, Id> memo_;
  Index pushed_ = 0;
};

}  // namespace

Pickle::Pickle(std::string_view bytes) : root_(Parser(bytes, values_).parse()) {}

const Pickle::Value& Pickle::item(const Value& holder, std::size_t index) const {
  if (index >= holder.items.size()) refuse_corrupt("a tensor lacks one of its parts");
  return values_[holder.items[index]];
}

const Pickle::Value& Pickle::item(const Value& holder, std::size_t index, Type type) const {
  const Value& found = item(holder, index);
  if (found.type != type) refuse_corrupt("a part of a tensor has the wrong type");
  return found;
}

}  // namespace voxscope
