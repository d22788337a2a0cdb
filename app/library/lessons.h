#pragma once

// What the lessons compute, with nothing of Qt in it.

#include "ops/lessons/kernel_study.h"
#include "ops/lessons/lesson.h"
#include "ops/lessons/picture_result.h"
#include "ops/lessons/pytorch.h"
#include "ops/lessons/solution.h"
