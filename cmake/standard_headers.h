// Most files use these, so the build and the linter each precompile them.
#pragma once

#include <algorithm>
#include <chrono>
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
