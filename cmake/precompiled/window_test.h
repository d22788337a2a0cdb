#pragma once

#include <QtTest/QTest>

#include "test.h"
#include "window.h"
