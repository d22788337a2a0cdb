#pragma once

// What the window computes from its layers, with nothing of Qt in it.

#include "app/library/methods.h"
#include "app/library/scene/command_text.h"
#include "app/library/scene/explained.h"
#include "app/library/scene/header_table.h"
#include "app/library/scene/label_index.h"
#include "app/library/scene/layer_methods.h"
#include "app/library/scene/measurements.h"
#include "app/library/scene/pairing.h"
#include "core/document/contrast.h"
#include "core/document/document.h"
#include "core/document/paint.h"
#include "core/document/workspace.h"
#include "ops/compare/scoring.h"
#include "ops/resample/turn.h"
