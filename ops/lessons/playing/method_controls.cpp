// The second and third rows of controls: which methods lie side by side, and the options of one.

#include "ops/lessons/playing/controls.h"
#include "ops/lessons/words/step_words.h"

namespace voxscope {
namespace {

// The options stay, as far as the new family has them.
void take_family(Exercise& exercise, std::size_t slot, std::size_t choice) {
  const std::vector<Method> offered = offered_methods(use_of(exercise));
  std::vector<Method>& methods = *editable_methods(exercise);
  if (choice == offered.size()) {
    if (slot < methods.size()) methods.erase(methods.begin() + static_cast<std::ptrdiff_t>(slot));
    return;
  }
  methods.resize(std::max(methods.size(), slot + 1));
  Method& method = methods[slot];
  const Method& family = offered[choice];
  if (method.convention != Convention::linear_antialias || family.convention != Convention::linear)
    method.convention = family.convention;
  method.kernel = family.kernel;
  method.push = family.push;
}

void add_methods(ControlList& list, const FigureState& board) {
  constexpr std::array<const char*, most_methods> names{"Method", "Second method", "Third method",
                                                        "Fourth method", "Fifth method"};
  const std::vector<Method> offered = offered_methods(use_of(board.exercise));
  for (std::size_t slot = 0; slot <= board.methods().size() && slot < most_methods; ++slot) {
    const bool is_taken = slot < board.methods().size();
    std::vector<std::string> titles;
    for (const Method& method : offered) titles.push_back(title(method));
    if (slot > 0) titles.emplace_back(is_taken ? "nothing" : "add another…");
    const std::size_t chosen =
        is_taken ? ControlList::position_in(offered, family_of(board.methods()[slot])) : offered.size();
    list.choice<Exercise>(names[slot], slot == 0 ? "Methods" : "", titles, chosen,
                          [=](Exercise& next, std::size_t choice) { take_family(next, slot, choice); })
        .focus = [=](const std::string&) { return slot; };
  }
}

class Options {
 public:
  Options(ControlList& list, const FigureState& board)
      : list_(list), board_(board), method_(board.methods()[board.focus]) {}

  void add() {
    add_owner();
    if (const auto* array = board_.as<ArrayExercise>()) add_of_array(*array);
    if (const auto* kernel = board_.as<KernelExercise>()) add_of_kernel(*kernel);
    if (const auto* picture = board_.as<PictureExercise>()) add_of_picture(*picture);
  }

 private:
  // Gives an entry to the method in focus.
  template <class Entry>
  std::function<void(Exercise&, Entry)> setting(std::function<void(Method&, Entry)> take) const {
    return [take = std::move(take), slot = board_.focus](Exercise& next, Entry entry) {
      take(editable_methods(next)->at(slot), entry);
    };
  }

  void add_flag(const std::string& name, bool Method::* flag) {
    list_.tick(name, method_.*flag, setting<bool>([=](Method& method, bool on) { method.*flag = on; }));
  }

  void add_owner() {
    std::vector<std::string> titles;
    for (const Method& method : board_.methods())
      titles.push_back(text("{}: {}", titles.size() + 1, title(family_of(method))));
    list_.choice<Exercise>("Options of", "Options", titles, board_.focus, [](Exercise&, std::size_t) {})
        .focus = [=](const std::string& entry) { return ControlList::position_in(titles, entry); };
  }

  void add_variety(const std::string& name, Convention convention) {
    if (family_of(method_).convention != Convention::linear) return;
    if (convention == Convention::linear_align_corners && method_.kernel != nullptr) return;
    list_.tick(name, method_.convention == convention, setting<bool>([=](Method& method, bool on) {
                 method.convention = on ? convention : Convention::linear;
               }));
  }

  void add_of_array(const ArrayExercise& now) {
    std::vector<std::string> dtypes;
    for (const DType dtype : taught_dtypes()) dtypes.push_back(name(dtype));
    if (!now.labels) {
      list_.choice("type", "", dtypes, ControlList::position_in(taught_dtypes(), method_.dtype),
                   setting<std::size_t>(
                       [](Method& method, std::size_t choice) { method.dtype = taught_dtypes()[choice]; }));
    }
    add_variety("align_corners", Convention::linear_align_corners);
    if (!now.is_cell()) add_variety("anti-alias", Convention::linear_antialias);
    if (now.scale && follows_scale(method_.convention)) add_flag("by scale", &Method::by_scale);
  }

  void add_of_kernel(const KernelExercise& now) {
    if (!now.frequency) {
      list_.choice(
          "Edge", "Edge", edge_names(), std::to_underlying(method_.edge),
          setting<std::size_t>([](Method& method, std::size_t choice) { method.edge = Edge(choice); }));
    }
    if (!kernel_of(method_).blends()) return;
    list_.field("Width", 4, 0.5, plain_number(method_.width),
                setting<const std::string&>(
                    [](Method& method, const std::string& typed) { method.width = typed_number(typed); }));
  }

  void add_of_picture(const PictureExercise& now) {
    if (now.degrees == 0) {
      add_variety("align_corners", Convention::linear_align_corners);
      add_variety("anti-alias", Convention::linear_antialias);
    }
    add_flag("blend light", &Method::in_light);
    if (now.picture->slice_count > 1) {
      list_.field("Slices", 3, 1, text("{}", method_.slices),
                  setting<const std::string&>(
                      [](Method& method, const std::string& typed) { method.slices = typed_whole(typed); }));
    }
    list_
        .tick<PictureExercise>("Magnifier", now.magnifier.has_value(),
                               [](PictureExercise& next, bool on) {
                                 next.magnifier = on ? std::optional(Vec3{0.5, 0.5}) : std::nullopt;
                               })
        .label = "Show";
    list_.tick<PictureExercise>("Spectrum", now.spectrum,
                                [](PictureExercise& next, bool on) { next.spectrum = on; });
  }

  ControlList& list_;
  const FigureState& board_;
  const Method& method_;
};

}  // namespace

void add_method_controls(ControlList& list, const FigureState& board) {
  list.next_row();
  add_methods(list, board);
  list.next_row();
  Options(list, board).add();
}

}  // namespace voxscope
