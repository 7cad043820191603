#pragma once

#include "check/verdict/finding.hpp"
