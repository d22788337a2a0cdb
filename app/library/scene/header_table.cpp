#include "app/library/scene/header_table.h"

#include "app/library/commands/commands.h"

namespace voxscope {

Table header_table(const Layer& layer) {
  Table table{.columns = {"field", "value"}};
  for (const auto& [field, value] : {std::pair{"file", layer.origin.path},
                                     {"series", layer.facts.series},
                                     {"patient", layer.facts.patient_name},
                                     {"patient ID", layer.facts.patient_id},
                                     {"study", layer.facts.study},
                                     {"modality", layer.source->info().modality}}) {
    if (!value.empty()) table.rows.push_back({field, value});
  }
  for (const auto& [field, value] : header_fields(layer.source->info())) table.rows.push_back({field, value});
  for (const Notice& notice : layer.notices)
    table.rows.push_back({"notice", with_options_spelt(notice.text, as_flag)});
  return table;
}

}  // namespace voxscope
