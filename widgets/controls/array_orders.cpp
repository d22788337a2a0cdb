#include "widgets/controls/array_orders.h"

#include "app/library/comparing/comparing.h"
#include "widgets/words.h"

namespace voxscope {

void offer_array_orders(QComboBox& box, const ImageInfo& image) {
  constexpr std::array<std::pair<const char*, std::string_view>, 9> array_orders{{{"DHW", "zyx"},
                                                                                  {"CHW", "cyx"},
                                                                                  {"HWC", "yxc"},
                                                                                  {"NCHW", "tcyx"},
                                                                                  {"NHWC", "tyxc"},
                                                                                  {"NDHW", "tzyx"},
                                                                                  {"CDHW", "czyx"},
                                                                                  {"NCDHW", "tczyx"},
                                                                                  {"NDHWC", "tzyxc"}}};

  const QString letters = is_array(image) ? qt(image.array_axes.letters) : "";
  if (box.count() > 0 && box.currentData() == letters) return;
  box.clear();
  for (const auto& [title, order] : array_orders) {
    if (std::ssize(order) == letters.size()) box.addItem(title, qt(std::string(order)));
  }
  box.setCurrentIndex(box.findData(letters));
}

}  // namespace voxscope
