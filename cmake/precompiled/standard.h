// Most files use these. A header that few use is better left out: its templates are instantiated in every
// file.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <stop_token>
#include <variant>
#include <vector>
