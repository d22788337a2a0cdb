#pragma once

#include <gmock/gmock.h>

#include <random>

#include "standard.h"
