#pragma once

#include "core/io/label_tables/label_names.h"
