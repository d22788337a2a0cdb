#pragma once

// The whole of the library: opening images, running filters on them, saving, comparing and batches.

#include "app/library/batch.h"
#include "app/library/batch_summary.h"
#include "app/library/compare.h"
#include "app/library/methods.h"
#include "app/library/open.h"
#include "app/library/operators.h"
#include "app/library/quality_page.h"
#include "app/library/run.h"
#include "app/library/snapshot.h"
#include "app/library/text_files.h"
#include "core/data/error.h"
#include "ops/filters/filters.h"
