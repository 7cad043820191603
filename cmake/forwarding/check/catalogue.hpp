#pragma once

#include "check/claims/catalogue.hpp"
#include "check/verdict/finding.hpp"
